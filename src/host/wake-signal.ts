/** Wakes the loop early. A ring while it is busy is kept for its next wait. */
export class WakeSignal {
  private rung = false;
  private wake = (): void => {};

  send(): void {
    this.rung = true;
    this.wake();
  }

  async wait(ms: number): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      this.wake = resolve;
      timer = setTimeout(resolve, this.rung ? 0 : Math.max(0, Math.ceil(ms)) + 1);
    });
    clearTimeout(timer);
    this.rung = false;
  }
}
