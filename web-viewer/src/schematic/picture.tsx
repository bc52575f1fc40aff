import { effect } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import type { World } from "../session/world";
import { theme } from "../theme";
import { font, paintsOf } from "./brush";
import { Painter } from "./painter";
import type { Scene } from "./scene";
import type { View, Viewport } from "./viewport";

const calm = matchMedia("(prefers-reduced-motion: reduce)");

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
    let [request, drawnAt, changed] = [0, 0, true];

    const draw = (now: number) => {
      const view = viewport.view.peek();
      const moves = isAnimated.current && !calm.matches;
      const [still, moving] = [changed && contextOf(lower.current, view), contextOf(upper.current, view)];
      if (still) painter.drawStill(still, view);
      if (moving) painter.drawMoving(moving, view, moves ? Math.min((now - drawnAt) / 1000, 0.1) : 0);
      [drawnAt, changed] = [now, false];
      request = moves && painter.inMotion ? requestAnimationFrame(draw) : 0;
    };
    wake.current = () => {
      changed = true;
      request ||= requestAnimationFrame(draw);
    };
    const stop = effect(() => {
      void [world.frames.value, viewport.view.value];
      wake.current();
    });
    void document.fonts.load(font(11)).then(() => wake.current());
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
