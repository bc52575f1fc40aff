import { signal } from "@preact/signals";
import {
  Box3,
  Color,
  DirectionalLight,
  GridHelper,
  HemisphereLight,
  Plane,
  Raycaster,
  Scene,
  Vector2,
  Vector3,
  WebGLRenderer,
  type Matrix4,
} from "three";
import type { World } from "../session/world";
import { Batch } from "./batch";
import { Orbit } from "./orbit";
import { Poser, type Look, type Primitive } from "./poser";

/** A part's name, and where it goes in the view, in pixels. */
export interface Caption {
  part: string;
  x: number;
  y: number;
}

/** What lies under the pointer. The floor and the scenario's own solids have an empty `part`. */
export interface Target {
  part: string;
  at: Vector3;
}

const up = new Vector3(0, 0, 1);
const sunward = new Vector3(-0.55, -0.3, 1).normalize();
const highlight = new Color("#19b4ff");
const unknown = new Color("#aab2ba");
const mostCaptions = 60;
/** The room over a floor that the first view takes in, as a share of its diagonal. */
const headroom = 0.07;

function boundsOf(primitive: Primitive, matrix: Matrix4): Box3 {
  const width = primitive === "box" ? 1 : 2;
  const size = new Vector3(width, primitive === "sphere" ? 2 : 1, width);
  return new Box3().setFromCenterAndSize(new Vector3(), size).applyMatrix4(matrix);
}

/** Shows a world's solids on a canvas, and draws only when they or the camera have moved. */
export class Theatre {
  readonly orbit: Orbit;
  readonly captions = signal<readonly Caption[]>([]);
  private readonly renderer: WebGLRenderer;
  private readonly scene = new Scene();
  private readonly sun = new DirectionalLight("#fff6e8", 1.9);
  private readonly batches = new Map<string, Batch>();
  private readonly paints = new Map<string, { colour: Color; opacity: number }>();
  private readonly resizing = new ResizeObserver(() => this.resize());
  private readonly poser = new Poser({
    shape: (primitive, matrix, colour, look) => this.add(primitive, matrix, colour, look),
    caption: (part, at) => this.named.set(part, at),
  });
  private readonly named = new Map<string, Vector3>();
  private shown?: { world: World; selected: string | undefined };
  private isFramed = false;
  private stale = { pose: false, picture: false };
  private request?: number;

  /** Throws if the browser has no WebGL. */
  constructor(private readonly canvas: HTMLCanvasElement) {
    this.renderer = new WebGLRenderer({ canvas, antialias: true, alpha: true });
    Object.assign(this.renderer.shadowMap, { enabled: true, autoUpdate: false });
    this.orbit = new Orbit(canvas, () => this.want("picture"));
    const sky = new HemisphereLight("#ffffff", "#8b8378", 1.75);
    sky.position.copy(up);
    this.sun.castShadow = true;
    this.sun.shadow.mapSize.setScalar(2048);
    this.scene.add(sky, this.sun, this.sun.target);
    this.resizing.observe(canvas);
    canvas.addEventListener("webglcontextrestored", () => {
      this.renderer.shadowMap.needsUpdate = true;
      this.want("picture");
    });
  }

  show(world: World, selected: string | undefined) {
    this.shown = { world, selected };
    this.want("pose");
  }

  /** What one sees through is taken only if nothing else is behind it. */
  pick({ offsetX, offsetY }: MouseEvent): Target | undefined {
    const { clientWidth, clientHeight } = this.canvas;
    const caster = new Raycaster();
    const pointer = new Vector2((2 * offsetX) / clientWidth - 1, 1 - (2 * offsetY) / clientHeight);
    caster.setFromCamera(pointer, this.orbit.camera);
    const hits = [...this.batches.values()]
      .flatMap(({ mesh, owners }) =>
        caster.intersectObject(mesh).map(({ distance, point, instanceId = 0 }) => ({
          distance,
          part: owners[instanceId] ?? "",
          at: point,
          clear: mesh.material.transparent,
        })),
      )
      .sort((a, b) => a.distance - b.distance);
    const opaque = hits.find(({ clear }) => !clear);
    const hit = opaque ?? hits[0];
    const floor = caster.ray.intersectPlane(new Plane(up), new Vector3());
    return hit ?? (floor ? { part: "", at: floor } : undefined);
  }

  dispose() {
    cancelAnimationFrame(this.request ?? 0);
    this.resizing.disconnect();
    for (const held of [...this.batches.values(), this.orbit, this.sun, this.renderer]) held.dispose();
    this.renderer.forceContextLoss();
  }

  private want(what: "pose" | "picture") {
    this.stale[what] = true;
    this.request ??= requestAnimationFrame(() => this.draw());
  }

  private resize() {
    const { clientWidth, clientHeight } = this.canvas;
    if (clientWidth === 0 || clientHeight === 0) return;
    this.renderer.setDrawingBufferSize(clientWidth, clientHeight, Math.min(devicePixelRatio, 2));
    this.orbit.resize(clientWidth / clientHeight);
    this.want("picture");
  }

  private draw() {
    const moved = this.stale.pose && this.pose();
    if (moved) this.renderer.shadowMap.needsUpdate = true;
    if (moved || this.stale.picture) this.renderer.render(this.scene, this.orbit.camera);
    this.placeCaptions();
    this.stale = { pose: false, picture: false };
    this.request = undefined;
  }

  /** Tells whether anything has moved. */
  private pose(): boolean {
    if (!this.shown) return false;
    if (!this.isFramed) this.frame(this.shown.world);
    this.named.clear();
    this.poser.pose(this.shown.world);
    return [...this.batches.values()].map((batch) => batch.close()).includes(true);
  }

  private add(primitive: Primitive, matrix: Matrix4, written: string, { owner, uncertain }: Look) {
    let paint = this.paints.get(written);
    if (!paint) {
      paint = { colour: new Color(written.slice(0, 7)), opacity: parseInt(written.slice(7) || "ff", 16) / 255 };
      this.paints.set(written, paint);
    }
    const key = `${primitive} ${paint.opacity}`;
    let batch = this.batches.get(key);
    if (!batch) {
      this.batches.set(key, (batch = new Batch(primitive, paint.opacity)));
      this.scene.add(batch.mesh);
    }
    const colour = uncertain ? unknown : paint.colour;
    batch.add(matrix, owner && owner === this.shown?.selected ? colour.clone().lerp(highlight, 0.3) : colour, owner);
  }

  /** Aims the camera and the sun at the scenario's first shape, which is its floor, or else at everything. */
  private frame(world: World) {
    const [floor, all] = [new Box3(), new Box3()];
    const shape = (primitive: Primitive, matrix: Matrix4, _: string, { owner }: Look) => {
      const bounds = boundsOf(primitive, matrix);
      all.union(bounds);
      if (!owner && floor.isEmpty()) floor.copy(bounds);
    };
    new Poser({ shape, caption: () => undefined }).pose(world);
    // Until the first frame has come, nothing that moves has a place.
    this.isFramed = !floor.isEmpty() || (!all.isEmpty() && world.frames.peek() > 0);
    if (!this.isFramed) return;
    const home = floor.isEmpty() ? all : floor;
    const [middle, size] = [home.getCenter(new Vector3()), home.getSize(new Vector3()).length()];
    home.max.z = Math.max(home.max.z, home.min.z + headroom * size);
    this.orbit.fit(home);
    this.sun.target.position.copy(middle);
    this.sun.position.copy(middle).addScaledVector(sunward, size);
    const half = 0.6 * size;
    Object.assign(this.sun.shadow.camera, { left: -half, right: half, top: half, bottom: -half, far: 2 * size });
    Object.assign(this.sun.shadow, { normalBias: size / 700, radius: 2 });
    this.sun.shadow.camera.updateProjectionMatrix();
    if (!floor.isEmpty()) return;
    const square = 10 ** Math.floor(Math.log10(size / 2));
    const grid = new GridHelper(2 * square * Math.ceil(size / square), 2 * Math.ceil(size / square), unknown, unknown);
    grid.rotateX(Math.PI / 2).position.copy(middle.divideScalar(square).round().multiplyScalar(square).setZ(0));
    this.scene.add(grid);
  }

  private placeCaptions() {
    const { clientWidth, clientHeight } = this.canvas;
    const captions = [...this.named]
      .map(([part, at]) => ({ part, seen: at.clone().project(this.orbit.camera) }))
      .filter(({ seen }) => Math.max(Math.abs(seen.x), Math.abs(seen.y), Math.abs(seen.z)) < 1)
      .slice(0, mostCaptions)
      .map(({ part, seen }) => ({
        part,
        x: Math.round(((1 + seen.x) / 2) * clientWidth),
        y: Math.round(((1 - seen.y) / 2) * clientHeight),
      }));
    if (JSON.stringify(captions) !== JSON.stringify(this.captions.peek())) this.captions.value = captions;
  }
}
