import { effect } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import type { World } from "../session/world";
import { theme } from "../theme";
import { font, paintsOf } from "./brush";
import { Painter } from "./painter";
import type { Scene } from "./scene";
import type { View, Viewport } from "./viewport";

const calm = matchMedia("(prefers-reduced-motion: reduce)");

// What stands still in a scene of more figures than this is drawn only now and then, and slid about in between.
const mostRedrawn = 300;
const largeRestMs = 250;

function shift(from: View, to: View): string {
  const factor = to.scale / from.scale;
  return from === to ? "" : `translate(${to.x - from.x * factor}px, ${to.y - from.y * factor}px) scale(${factor})`;
}

function contextOf(canvas: HTMLCanvasElement | null, { width, height }: View) {
  if (!canvas) return null;
  const [across, down] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
  if (canvas.width !== across || canvas.height !== down) [canvas.width, canvas.height] = [across, down];
  return across > 0 ? canvas.getContext("2d") : null;
}

interface Props {
  scene: Scene;
  world: World;
  viewport: Viewport;
  /** Whether time is passing, so that flows run and rotors turn. */
  animated: boolean;
}

/** The drawing itself. It follows frames without Preact, and draws nothing while nothing changes. */
export function Picture({ scene, world, viewport, animated }: Props) {
  const lower = useRef<HTMLCanvasElement>(null);
  const upper = useRef<HTMLCanvasElement>(null);
  const isAnimated = useRef(animated);
  const wake = useRef<() => void>(() => undefined);
  const colours = theme.value;

  useEffect(() => {
    const painter = new Painter(scene, world, paintsOf(document.documentElement));
    const restMs = scene.figures.size > mostRedrawn ? largeRestMs : 0;
    let [request, drawnAt, changed, stale] = [0, 0, true, true];
    let still = { at: -Infinity, view: viewport.view.peek() };

    const draw = (now: number) => {
      const view = viewport.view.peek();
      const moves = isAnimated.current && !calm.matches;
      if (changed && now - still.at >= restMs) {
        const context = (painter.stillHasChanged() || view !== still.view || stale) && contextOf(lower.current, view);
        if (context) painter.drawStill(context, view);
        [still, changed, stale] = [{ at: now, view }, false, false];
      }
      if (lower.current) lower.current.style.transform = shift(still.view, view);
      const moving = contextOf(upper.current, view);
      if (moving) painter.drawMoving(moving, view, moves ? Math.min((now - drawnAt) / 1000, 0.1) : 0);
      drawnAt = now;
      request = changed || (moves && painter.inMotion) ? requestAnimationFrame(draw) : 0;
    };
    wake.current = () => {
      changed = true;
      request ||= requestAnimationFrame(draw);
    };
    const stop = effect(() => {
      void [world.frames.value, viewport.view.value];
      wake.current();
    });
    void document.fonts.load(font(11)).then(() => {
      stale = true;
      wake.current();
    });
    return () => {
      stop();
      cancelAnimationFrame(request);
      wake.current = () => undefined;
    };
  }, [scene, world, viewport, colours]);

  useEffect(() => {
    isAnimated.current = animated;
    wake.current();
  }, [animated]);

  return (
    <>
      <canvas ref={lower} aria-hidden="true" />
      <canvas ref={upper} aria-hidden="true" />
    </>
  );
}
