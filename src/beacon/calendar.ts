/** Whether YYYY-MM-DD is a real day. `Date.parse` would take 30 February for one in March. */
export function dayExists(day: string): boolean {
  return new Date(day).getUTCDate() === Number(day.slice(-2));
}
