/** Choices that a seed fixes, so that a sequence can be played again. */
export class Random {
  private state: number;

  constructor(seed: number) {
    this.state = Math.imul(seed, 0x2c1b3c6d);
  }

  /** From 0 up to 1: a counter, with its bits mixed so that neighbouring seeds have nothing in common. */
  private next() {
    this.state = (this.state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.state ^ (this.state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  }

  chance(probability: number) {
    return this.next() < probability;
  }

  between(least: number, most: number) {
    return least + Math.floor(this.next() * (most - least + 1));
  }

  pick<Item>(items: readonly Item[]) {
    return items[this.between(0, items.length - 1)];
  }

  /** Nothing, if every weight is 0. */
  weighted<Item>(items: readonly Item[], weightOf: (item: Item) => number) {
    const weights = items.map(weightOf);
    let left = this.next() * weights.reduce((sum, weight) => sum + weight, 0);
    return items.find((_, index) => {
      left -= weights[index];
      return left < 0;
    });
  }
}
