import { Vector3, type Matrix4 } from "three";

/** Where some shapes are, taken together. Unlike a box around them, it is little moved by a straggler. */
export class Spread {
  count = 0;
  private readonly sum = new Vector3();
  private squares = 0;
  private sizes = 0;

  clear() {
    this.sum.setScalar((this.count = this.squares = this.sizes = 0));
  }

  add(matrix: Matrix4) {
    const { elements } = matrix;
    const x = elements[12];
    const y = elements[13];
    const z = elements[14];
    this.count++;
    this.sum.set(this.sum.x + x, this.sum.y + y, this.sum.z + z);
    this.squares += x * x + y * y + z * z;
    this.sizes += matrix.getMaxScaleOnAxis();
  }

  get centre(): Vector3 {
    return this.sum.clone().divideScalar(this.count);
  }

  /** Of a ball that holds them, if they lie evenly along a line or are more compact than that. */
  get radius(): number {
    return Math.sqrt(3 * Math.max(this.squares / this.count - this.centre.lengthSq(), 0)) + this.sizes / this.count;
  }
}
