/** A diagram in the part of Mermaid that the renderer reads, with what its drawing must show. */
export interface Sketch {
  /** The preferred layout, then any that may be narrower. */
  layouts: string[];
  labels: string[];
  /** The least number of arrowheads. */
  heads: number;
}

/** Statements that change only colours, links or what a screen reader says. */
export const DECORATION = /^(?:(?:classDef|style|linkStyle|click)\s|acc(?:Title|Descr):)/;

export function labelLines(label: string): string[] {
  return label.split(/<br\s*\/?>/i).map((line) => line.trim());
}
