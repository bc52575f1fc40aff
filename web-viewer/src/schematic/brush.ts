// Draws one symbol on a canvas, as its bindings say.

import { Binding_Effect, type Binding, type Shape, type Symbol } from "#proto/schematic";
import { origin, radians } from "./scene";

/** What a symbol's bindings follow. */
export interface Subject {
  share(binding: Binding): number;
  text(binding: Binding): string;
  /** How far a `SPIN` or `FLOW` has got, if it now goes at this rate. */
  travel(binding: Binding, rate: number): number;
}

export type Paints = (name: string) => string;

export const font = (size: number, weight = 500) => `${weight} ${size}px Inter, system-ui, sans-serif`;

export const amountOf = (binding: Binding, share: number) => binding.from + share * (binding.to - binding.from);

export const isMoving = (symbol: Symbol) =>
  symbol.shapes.some((shape) =>
    shape.bindings.some(({ effect }) => effect === Binding_Effect.SPIN || effect === Binding_Effect.FLOW),
  );

/** The colours of the present theme, which the style sheet holds. */
export function paintsOf(element: Element): Paints {
  const style = getComputedStyle(element);
  const known = new Map<string, string>();
  return (name) => {
    const colour =
      known.get(name) ?? (style.getPropertyValue(`--paint-${name}`) || style.getPropertyValue("--paint-ink"));
    known.set(name, colour);
    return colour;
  };
}

const outlines = new WeakMap<Shape, Path2D>();

function outlineOf(shape: Shape, path: string): Path2D {
  const outline = outlines.get(shape) ?? new Path2D(path);
  outlines.set(shape, outline);
  return outline;
}

interface Look {
  opacity: number;
  /** Outlines are moved before they are stroked, so that scaling leaves their width alone. */
  motion?: DOMMatrix;
  dashOffset?: number;
  text?: string;
}

function lookOf(shape: Shape, subject: Subject): Look {
  const look: Look = { opacity: 1 };
  for (const binding of shape.bindings) {
    const amount = amountOf(binding, subject.share(binding));
    const move = (motion: DOMMatrix) => {
      const { x, y } = binding.origin ?? origin;
      look.motion = new DOMMatrix()
        .translateSelf(x, y)
        .multiplySelf(motion)
        .translateSelf(-x, -y)
        .multiplySelf(look.motion);
    };
    switch (binding.effect) {
      case Binding_Effect.OPACITY:
        look.opacity *= amount;
        break;
      case Binding_Effect.TURN:
        move(new DOMMatrix().rotateSelf(amount));
        break;
      case Binding_Effect.SPIN:
        move(new DOMMatrix().rotateSelf(subject.travel(binding, amount)));
        break;
      case Binding_Effect.MOVE_X:
        move(new DOMMatrix().translateSelf(amount, 0));
        break;
      case Binding_Effect.MOVE_Y:
        move(new DOMMatrix().translateSelf(0, amount));
        break;
      case Binding_Effect.SCALE_X:
        move(new DOMMatrix().scaleSelf(amount, 1));
        break;
      case Binding_Effect.SCALE_Y:
        move(new DOMMatrix().scaleSelf(1, amount));
        break;
      case Binding_Effect.FLOW:
        if (Math.abs(amount) < 1) look.opacity = 0;
        else look.dashOffset = -subject.travel(binding, amount);
        break;
      case Binding_Effect.TEXT:
        look.text = subject.text(binding);
        break;
    }
  }
  return look;
}

function drawOutline(context: CanvasRenderingContext2D, shape: Shape, path: string, look: Look, paints: Paints) {
  let outline = outlineOf(shape, path);
  if (look.motion) {
    const moved = new Path2D();
    moved.addPath(outline, look.motion);
    outline = moved;
  }
  if (shape.fill) {
    context.fillStyle = paints(shape.fill);
    context.fill(outline);
  }
  if (!shape.stroke || shape.width <= 0) return;
  const dashed = shape.dashed || look.dashOffset !== undefined;
  context.strokeStyle = paints(shape.stroke);
  context.lineWidth = shape.width;
  if (dashed) context.setLineDash([3, 3 + shape.width]);
  context.lineDashOffset = look.dashOffset ?? 0;
  context.stroke(outline);
  if (dashed) context.setLineDash([]);
}

function drawText(context: CanvasRenderingContext2D, shape: Shape, text: string, look: Look, paints: Paints) {
  const placing = context.getTransform();
  const { x, y } = placing.multiply(look.motion).transformPoint(shape.at ?? origin);
  const scale = Math.hypot(placing.a, placing.b);
  context.setTransform(scale, 0, 0, scale, x, y);
  context.font = font(shape.size, 600);
  context.fillStyle = paints(shape.stroke || shape.fill || "ink");
  context.fillText(text, 0, 0);
  context.setTransform(placing);
}

export function prepare(context: CanvasRenderingContext2D) {
  context.lineCap = context.lineJoin = "round";
  context.textAlign = "center";
  context.textBaseline = "middle";
}

/** Draws a symbol about the context's origin. */
export function drawSymbol(context: CanvasRenderingContext2D, symbol: Symbol, subject: Subject, paints: Paints) {
  const opacity = context.globalAlpha;
  for (const shape of symbol.shapes) {
    const look = lookOf(shape, subject);
    if (look.opacity <= 0) continue;
    context.globalAlpha = opacity * Math.min(look.opacity, 1);
    if (shape.kind.case === "path") drawOutline(context, shape, shape.kind.value, look, paints);
    else drawText(context, shape, look.text ?? shape.kind.value ?? "", look, paints);
  }
  context.globalAlpha = opacity;
}

export function turn(context: CanvasRenderingContext2D, degrees: number) {
  if (degrees) context.rotate(radians(degrees));
}
