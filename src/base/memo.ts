/** Works each answer out once. */
export function memoized<Key, Answer>(work: (key: Key) => Answer): (key: Key) => Answer {
  const answers = new Map<Key, Answer>();
  return (key) => {
    let answer = answers.get(key);
    if (answer === undefined && !answers.has(key)) answers.set(key, (answer = work(key)));
    return answer as Answer;
  };
}
