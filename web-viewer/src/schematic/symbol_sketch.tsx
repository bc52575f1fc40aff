import { useEffect, useRef } from "preact/hooks";
import type { Symbol } from "#proto/schematic";
import { theme } from "../theme";
import { drawSymbol, paintsOf, prepare, type Subject } from "./brush";
import { middle } from "./scene";

const side = 44;
const atRest: Subject = {
  share: ({ low, high }) => Math.min(Math.max(low / (low - high), 0), 1),
  text: () => "",
  travel: () => 0,
};

/** A symbol by itself, as it is when all its variables are 0. */
export function SymbolSketch({ symbol }: { symbol: Symbol | undefined }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const pixels = Math.round(side * devicePixelRatio);

  useEffect(() => {
    const context = canvas.current?.getContext("2d");
    if (!context || !symbol?.box) return;
    const scale = (pixels * 0.9) / Math.max(symbol.box.width, symbol.box.height, side);
    const { x, y } = middle(symbol.box);
    context.resetTransform();
    context.clearRect(0, 0, pixels, pixels);
    context.setTransform(scale, 0, 0, scale, pixels / 2 - x * scale, pixels / 2 - y * scale);
    prepare(context);
    drawSymbol(context, symbol, atRest, paintsOf(document.documentElement));
  }, [symbol, pixels, theme.value]);

  return (
    <canvas ref={canvas} width={pixels} height={pixels} style={{ width: side, height: side }} aria-hidden="true" />
  );
}
