/** Whether text is a real day, as YYYY-MM-DD. `Date.parse` would take 30 February for one in March. */
export function isDay(text: string): boolean {
  return /^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).getUTCDate() === Number(text.slice(-2));
}
