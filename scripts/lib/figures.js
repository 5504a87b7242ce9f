/**
 * One line of the benchmark's table. Without a target, it is only reported.
 * @typedef {{ measure: string, result: string, target?: string, met?: boolean }} Row
 */

/**
 * @param {number[]} values
 * @returns {number}
 */
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

/**
 * @param {number[]} values
 * @returns {number}
 */
export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

/**
 * A time beside its baseline, both in milliseconds.
 * @param {string} measure
 * @param {number} value
 * @param {number} baseline
 * @param {number} [target]
 * @returns {Row}
 */
export function ratio(measure, value, baseline, target) {
  const result = `${(value / baseline).toFixed(2)}× (${value.toFixed(0)} ms against ${baseline.toFixed(0)} ms)`;
  return target ? { measure, result, target: `${target}×`, met: value / baseline <= target } : { measure, result };
}

/**
 * Times a piece of work and its baseline in turn, so that both meet the same machine, and returns their medians.
 * @param {number} times
 * @param {() => number} ours
 * @param {() => number} theirs
 * @returns {[number, number]}
 */
export function inTurn(times, ours, theirs) {
  const pairs = Array.from({ length: times }, () => ({ own: ours(), other: theirs() }));
  return [median(pairs.map(({ own }) => own)), median(pairs.map(({ other }) => other))];
}
