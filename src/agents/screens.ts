/** The last lines that hold anything. Dialogs and input boxes are there; prose has scrolled above them. */
export function bottomLines(screen: string, count: number): string[] {
  return screen
    .split('\n')
    .map((line) => line.trimEnd())
    .filter(Boolean)
    .slice(-count);
}
