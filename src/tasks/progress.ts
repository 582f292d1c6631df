/** How a long operation tells the user what it is doing. */
export interface Progress {
  step<T>(title: string, work: () => Promise<T>): Promise<T>;
  note(message: string): void;
  warn(message: string): void;
  /** Gets the output of the tests as it comes, where someone is watching. */
  output?: NodeJS.WritableStream;
}
