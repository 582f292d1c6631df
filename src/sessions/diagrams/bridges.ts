/** A line that joins two parallel arrows, in a drawing that runs down and in one that runs right. */
const DOWN = /├[─┄━┬┴┼]+┤/g;
const RIGHT = /┬[│┆┃├┤┼]+┴/g;

function joins(rows: string[], bridge: RegExp, arrow: RegExp): boolean {
  return rows.some((row, index) => {
    const leadsToHead = (at: number) =>
      arrow.test(
        rows
          .slice(index + 1)
          .map((next) => next[at] ?? ' ')
          .join(''),
      );
    return [...row.matchAll(bridge)].some(
      (match) => leadsToHead(match.index) && leadsToHead(match.index + match[0].length - 1),
    );
  });
}

/** Whether two arrows are joined, so that each source seems to reach both targets. */
export function hasBridge(drawing: string): boolean {
  const rows = drawing.split('\n');
  const length = Math.max(...rows.map((row) => row.length));
  const columns = Array.from({ length }, (_, at) => rows.map((row) => row[at] ?? ' ').join(''));
  return joins(rows, DOWN, /^[│┆┃]*▼/) || joins(columns, RIGHT, /^[─┄━]*►/);
}
