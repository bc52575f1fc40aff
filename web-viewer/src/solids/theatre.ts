import { signal } from "@preact/signals";
import {
  Box3,
  Color,
  DirectionalLight,
  GridHelper,
  HemisphereLight,
  Scene,
  Vector2,
  Vector3,
  WebGLRenderer,
  type Matrix4,
} from "three";
import type { Scene as Forms } from "#proto/scene";
import { mostIndividuals } from "../plant/plant";
import type { World } from "../session/world";
import { Batch } from "./batch";
import { Orbit } from "./orbit";
import { pick, type Target } from "./picking";
import { Poser, type Look, type Primitive, type Style } from "./poser";
import { Spread } from "./spread";
import { Troupe } from "./troupe";

/** A part's name, and where it goes in the view, in pixels. */
export interface Caption {
  part: string;
  x: number;
  y: number;
}

const up = new Vector3(0, 0, 1);
const sunward = new Vector3(-0.55, -0.3, 1).normalize();
const highlight = new Color("#19b4ff");
const unknown = new Color("#aab2ba");
const mostCaptions = 60;
/** The room over a floor that the first view takes in, as a share of its diagonal. */
const headroom = 0.07;
/** A step that is longer than this share of the scene is not a motion, as when one comes back in at the other side. */
const leap = 0.25;
/** What moves would be lost in the first view if its radius were less than this share of the scene. */
const lost = 1 / 12;
/** The shapes of a form with more figures than this are drawn with few faces. */
const mostFine = 300;
const calm = matchMedia("(prefers-reduced-motion: reduce)");

function boundsOf(primitive: Primitive, matrix: Matrix4): Box3 {
  const width = primitive === "box" ? 1 : 2;
  const size = new Vector3(width, primitive === "sphere" ? 2 : 1, width);
  return new Box3().setFromCenterAndSize(new Vector3(), size).applyMatrix4(matrix);
}

/** Shows a world's solids on a canvas, and draws only when they or the camera have moved. */
export class Theatre {
  readonly orbit: Orbit;
  readonly captions = signal<readonly Caption[]>([]);
  readonly hasMovers = signal(false);
  private readonly renderer: WebGLRenderer;
  private readonly scene = new Scene();
  private readonly sun = new DirectionalLight("#fff6e8", 1.9);
  private readonly batches = new Map<string, Batch>();
  private readonly crowds = new Set<Batch>();
  private readonly resizing = new ResizeObserver(() => this.resize());
  private readonly named = new Map<string, Vector3>();
  /** The shapes that travel, and those of them that are the selected part's. */
  private readonly movers = new Spread();
  private readonly chosen = new Spread();
  private shown?: { world: World; selected: string | undefined; passing: boolean };
  private cast?: { world: World; forms: Forms | undefined; posers: Poser[] };
  /** The diagonal of the first view; 0 until there is one. */
  private extent = 0;
  private grid?: { lines: GridHelper; square: number };
  private stale = { values: false, pose: false, picture: false };
  private lastDrawn = 0;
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

  /** While time is `passing`, things glide from one frame to the next. */
  show(world: World, selected: string | undefined, passing: boolean) {
    this.shown = { world, selected, passing };
    this.want("values");
  }

  pick({ offsetX, offsetY }: MouseEvent): Target | undefined {
    const [at, size] = [new Vector2(offsetX, offsetY), new Vector2(this.canvas.clientWidth, this.canvas.clientHeight)];
    return pick([...this.batches.values()], [...this.crowds], this.orbit.camera, at, size);
  }

  dispose() {
    cancelAnimationFrame(this.request ?? 0);
    this.resizing.disconnect();
    for (const held of [...this.batches.values(), this.orbit, this.sun, this.renderer]) held.dispose();
    this.renderer.forceContextLoss();
  }

  private want(what: keyof typeof this.stale) {
    this.stale[what] = true;
    this.request ??= requestAnimationFrame((now) => this.draw(now));
  }

  private resize() {
    const { clientWidth, clientHeight } = this.canvas;
    if (clientWidth === 0 || clientHeight === 0) return;
    this.renderer.setDrawingBufferSize(clientWidth, clientHeight, Math.min(devicePixelRatio, 2));
    this.orbit.resize(clientWidth / clientHeight);
    this.want("picture");
  }

  private draw(now: number) {
    const posers = this.stale.values ? this.gather(now) : (this.cast?.posers ?? []);
    const posing = this.stale.values || this.stale.pose;
    const gliding = posing && posers.map(({ troupe }) => troupe.glide(now)).includes(true);
    const moved = posing && this.pose(posers);
    const trailing = this.follow(calm.matches ? Infinity : Math.min(now - this.lastDrawn, 200));
    if (moved || trailing) this.renderer.shadowMap.needsUpdate = true;
    if (moved || this.stale.picture) this.renderer.render(this.scene, this.orbit.camera);
    this.placeCaptions();
    this.stale = { values: false, pose: false, picture: false };
    this.lastDrawn = now;
    this.request = undefined;
    if (gliding) this.want("pose");
    if (trailing && !calm.matches) this.want("picture");
  }

  private gather(now: number): Poser[] {
    if (!this.shown) return [];
    const { world, passing } = this.shown;
    const forms = world.schematic.scene;
    if (this.cast?.world !== world || this.cast.forms !== forms) {
      const onlooker = { brush: this.brush.bind(this), caption: this.caption.bind(this) };
      const posers = (forms?.forms ?? []).map((form) => new Poser(new Troupe(form, world), onlooker));
      this.cast = { world, forms, posers };
    }
    const { posers } = this.cast;
    for (const { troupe } of posers) troupe.gather(now, passing && !calm.matches, leap * this.extent);
    // Until the first frame has come, nothing that moves has a place.
    if (this.extent === 0 && world.frames.peek() > 0) this.frame(world, posers);
    return posers;
  }

  /** Tells whether anything has moved. */
  private pose(posers: Poser[]): boolean {
    if (!this.shown) return false;
    const { world, selected } = this.shown;
    for (const gathered of [this.named, this.movers, this.chosen]) gathered.clear();
    for (const poser of posers) poser.pose(world.time);
    if (selected && this.chosen.count > 0 && !this.named.has(selected))
      this.named.set(selected, this.chosen.centre.addScaledVector(up, Math.min(this.chosen.radius, this.extent / 20)));
    this.hasMovers.value = this.movers.count > 0;
    return [...this.batches.values()].map((batch) => batch.close()).includes(true);
  }

  /** Of a crowd, only the selected one is named. */
  private caption(owner: string, at: Vector3, figures: number) {
    if (figures <= mostIndividuals || owner === this.shown?.selected) this.named.set(owner, at.clone());
  }

  private brush({ primitive, colour: written, travels, figures }: Style) {
    const [colour, opacity] = [new Color(written.slice(0, 7)), parseInt(written.slice(7) || "ff", 16) / 255];
    const [crowded, coarse] = [figures > mostIndividuals, figures > mostFine];
    const key = `${primitive} ${opacity} ${crowded} ${coarse}`;
    const batch = this.batches.get(key) ?? new Batch(primitive, opacity, coarse);
    this.batches.set(key, batch);
    this.scene.add(batch.mesh);
    if (crowded) this.crowds.add(batch);
    const lit = (plain: Color) => plain.clone().lerp(highlight, crowded ? 0.8 : 0.3);
    return (matrix: Matrix4, { owner, uncertain }: Look) => {
      const [selected, plain] = [this.shown?.selected, uncertain ? unknown : colour];
      batch.add(matrix, owner && owner === selected ? lit(plain) : plain, owner);
      if (!travels) return;
      this.movers.add(matrix);
      if (selected && owner.startsWith(selected) && (owner[selected.length] ?? ".") === ".") this.chosen.add(matrix);
    };
  }

  /** Lets the camera, the sun and the grid go after what is followed. Tells whether they have moved. */
  private follow(elapsedMs: number): boolean {
    const subject = this.chosen.count > 0 && this.orbit.following.peek() ? this.chosen : this.movers;
    if (subject.count === 0 || this.extent === 0) return false;
    // One creature is shown with some of what is around it.
    const radius = Math.max(subject.radius, Math.min(8 * subject.radius, lost * this.extent));
    if (!this.orbit.keepUpWith(subject.centre, radius, elapsedMs)) return false;
    this.centreOn(this.orbit.target, Math.max(this.extent, 2 * radius));
    return true;
  }

  /** Aims the camera and the sun at the scenario's first shape, which is its floor, or else at everything. */
  private frame(world: World, posers: Poser[]) {
    const [floor, all] = [new Box3(), new Box3()];
    const movers = new Spread();
    const brush =
      ({ primitive, travels }: Style) =>
      (matrix: Matrix4, { owner }: Look) => {
        if (travels) movers.add(matrix);
        if (!floor.isEmpty()) return;
        const bounds = boundsOf(primitive, matrix);
        all.union(bounds);
        if (!owner) floor.copy(bounds);
      };
    for (const { troupe } of posers) new Poser(troupe, { brush, caption: () => undefined }).pose(world.time);
    if (all.isEmpty()) return;
    const home = floor.isEmpty() ? all : floor;
    const [middle, size] = [home.getCenter(new Vector3()), home.getSize(new Vector3()).length()];
    this.extent = size;
    const aloft = movers.count > 0 ? Math.min(2 * movers.centre.z, home.min.z + size / 3) : -Infinity;
    home.max.z = Math.max(home.max.z, home.min.z + headroom * size, aloft);
    this.orbit.fit(home);
    if (movers.count > 0 && movers.radius < lost * size) this.orbit.setFollowing(true);
    if (floor.isEmpty()) {
      const square = 10 ** Math.floor(Math.log10(size / 2));
      const squares = 2 * Math.ceil(size / square);
      this.grid = { lines: new GridHelper(square * squares, squares, unknown, unknown).rotateX(Math.PI / 2), square };
      this.scene.add(this.grid.lines);
    }
    this.centreOn(middle, size);
  }

  private centreOn(middle: Vector3, size: number) {
    this.sun.target.position.copy(middle);
    this.sun.position.copy(middle).addScaledVector(sunward, size);
    const half = 0.6 * size;
    Object.assign(this.sun.shadow.camera, { left: -half, right: half, top: half, bottom: -half, far: 2 * size });
    Object.assign(this.sun.shadow, { normalBias: size / 700, radius: 2 });
    this.sun.shadow.camera.updateProjectionMatrix();
    const { lines, square = 1 } = this.grid ?? {};
    lines?.position.copy(middle).divideScalar(square).round().multiplyScalar(square).setZ(0);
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
