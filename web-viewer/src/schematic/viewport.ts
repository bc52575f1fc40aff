import { signal } from "@preact/signals";
import { middle, type Box, type Point } from "./scene";

/** A point of the drawing is on the screen at `point * scale + (x, y)`. */
export interface View extends Point {
  scale: number;
  width: number;
  height: number;
  /** How much symbols are shrunk, so that on a map they stop growing once they are easy to see. */
  size: number;
}

// The bottom has room for advice.
const margin = { side: 20, top: 12, bottom: 28 };
const largestFit = 2;

/** What is seen of a drawing. It shows the whole until the user moves it. */
export class Viewport {
  readonly view = signal<View>({ x: 0, y: 0, scale: 1, width: 0, height: 0, size: 1 });
  private whole: Box = { x: 0, y: 0, width: 0, height: 0 };
  private isMap = false;
  private moved = false;

  show(whole: Box, isMap: boolean) {
    [this.whole, this.isMap] = [whole, isMap];
    if (!this.moved) this.fit();
  }

  resize(width: number, height: number) {
    this.view.value = { ...this.view.peek(), width, height };
    if (!this.moved) this.fit();
  }

  fit() {
    const { width, height } = this.view.peek();
    const [scale, centre] = [this.fittingScale, middle(this.whole)];
    this.moveTo(width / 2 - centre.x * scale, (height + margin.top - margin.bottom) / 2 - centre.y * scale, scale);
    this.moved = false;
  }

  pan(dx: number, dy: number) {
    const { x, y, scale } = this.view.peek();
    this.moveTo(x + dx, y + dy, scale);
  }

  zoom(factor: number, about?: Point) {
    const view = this.view.peek();
    const { x, y } = about ?? { x: view.width / 2, y: view.height / 2 };
    const most = this.isMap ? Math.max(60 * this.fittingScale, 6) : 6;
    const scale = Math.min(Math.max(view.scale * factor, this.fittingScale / 2), most);
    this.moveTo(x - ((x - view.x) * scale) / view.scale, y - ((y - view.y) * scale) / view.scale, scale);
  }

  /** Pans to a point of the drawing if it is out of sight. */
  reveal(point: Point) {
    const [{ width, height }, { x, y }] = [this.view.peek(), this.toScreen(point)];
    if (x < 0 || x > width || y < 0 || y > height) this.pan(width / 2 - x, height / 2 - y);
  }

  toScreen(point: Point): Point {
    const { x, y, scale } = this.view.peek();
    return { x: point.x * scale + x, y: point.y * scale + y };
  }

  toDrawing(point: Point): Point {
    const { x, y, scale } = this.view.peek();
    return { x: (point.x - x) / scale, y: (point.y - y) / scale };
  }

  private get fittingScale(): number {
    const { width, height } = this.view.peek();
    const across = Math.max(width - 2 * margin.side, 50) / (this.whole.width || 1);
    const down = Math.max(height - margin.top - margin.bottom, 50) / (this.whole.height || 1);
    return Math.min(across, down, largestFit);
  }

  private moveTo(x: number, y: number, scale: number) {
    const size = this.isMap ? Math.min(Math.max(this.fittingScale, 1) / scale, 1) : 1;
    this.view.value = { ...this.view.peek(), x, y, scale, size };
    this.moved = true;
  }
}
