import { signal } from "@preact/signals";
import { Box3, MathUtils, PerspectiveCamera, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

/** From the middle of the scene to where one first stands: in front, to the left and above. */
const vantage = new Vector3(-0.42, -1, 0.72).normalize();
/** How much of the view the scene first fills. */
const filled = 0.97;
/** How long the camera takes to make up most of its way to what it follows. */
const lagMs = 250;
const zoomKeys: Record<string, number> = { "+": 1.25, "=": 1.25, "-": 0.8 };
const arrows: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

export const cornersOf = ({ min, max }: Box3) =>
  [min.x, max.x].flatMap((x) => [min.y, max.y].flatMap((y) => [min.z, max.z].map((z) => new Vector3(x, y, z))));

/** A camera that circles a point of the floor. */
export class Orbit {
  readonly camera = new PerspectiveCamera(30);
  readonly following = signal(false);
  private readonly controls: OrbitControls;
  /** Until the user has had a say, it takes to following what leaves the view. */
  private mayFollow = true;
  private home = new Box3();
  private strayed = false;

  constructor(
    canvas: HTMLCanvasElement,
    private readonly onChange: () => void,
  ) {
    this.camera.up.set(0, 0, 1);
    this.controls = new OrbitControls(this.camera, canvas);
    Object.assign(this.controls, { screenSpacePanning: false, zoomToCursor: true, maxPolarAngle: 1.5 });
    this.controls.addEventListener("start", () => (this.strayed = true));
    this.controls.addEventListener("change", () => {
      const size = this.home.getSize(new Vector3()).length();
      if (size > 0) this.camera.near = Math.min(size / 100, this.controls.getDistance() / 10);
      this.camera.updateProjectionMatrix();
      onChange();
    });
  }

  resize(aspect: number) {
    this.camera.aspect = aspect;
    this.camera.updateProjectionMatrix();
    if (!this.strayed && !this.following.peek()) this.fit();
  }

  /** Shows all of a box, or of the last one. */
  fit(home = this.home) {
    const { camera, controls } = this;
    this.home = home;
    this.strayed = false;
    if (this.following.peek()) this.setFollowing(false);
    if (home.isEmpty()) return;
    const size = home.getSize(new Vector3()).length();
    Object.assign(controls, { minDistance: size / 200, maxDistance: size * 12 });
    Object.assign(camera, { near: size / 100, far: size * 40 }).updateProjectionMatrix();
    home.getCenter(controls.target);
    let distance = 2 * size;
    // Perspective makes the near side larger, so the middle and the distance are found by turns.
    for (let round = 0; round < 8; round++) {
      camera.position.copy(controls.target).addScaledVector(vantage, distance);
      camera.lookAt(controls.target);
      camera.updateMatrixWorld();
      const seen = new Box3().setFromPoints(cornersOf(home).map((corner) => corner.project(camera)));
      const { x, y } = seen.getSize(new Vector3());
      const { z } = controls.target.clone().project(camera);
      controls.target.copy(seen.getCenter(new Vector3()).setZ(z).unproject(camera));
      distance *= (Math.max(x, y) / 2 / filled) ** 0.7;
    }
    camera.position.copy(controls.target).addScaledVector(vantage, distance);
    controls.update();
    this.onChange();
  }

  get target(): Vector3 {
    return this.controls.target;
  }

  setFollowing(following: boolean) {
    this.following.value = following;
    this.mayFollow = false;
    this.strayed = !following && this.strayed;
    this.onChange();
  }

  /**
   * If it is following, goes some way to showing a ball, as far as the user has not chosen how near to be. Tells whether
   * there is further to go.
   */
  keepUpWith(centre: Vector3, radius: number, elapsedMs: number): boolean {
    const { camera, controls } = this;
    if (this.mayFollow && !this.strayed && !this.sees(centre)) this.setFollowing(true);
    if (!this.following.peek()) return false;
    const offset = camera.position.clone().sub(controls.target);
    const slope = Math.tan(MathUtils.degToRad(camera.fov / 2)) * Math.min(camera.aspect, 1);
    const wanted = MathUtils.clamp(radius / slope, controls.minDistance, controls.maxDistance);
    const [now, distance] = [offset.length(), this.strayed ? offset.length() : wanted];
    if (controls.target.distanceTo(centre) + Math.abs(distance - now) / 10 < now / 2000) return false;
    const share = 1 - Math.exp(-elapsedMs / lagMs);
    // What is fast must not get out of sight.
    const gap = controls.target.distanceTo(centre);
    controls.target.lerp(centre, Math.max(share, 1 - (0.6 * now * slope) / gap));
    camera.position.copy(controls.target).add(offset.setLength(now * (distance / now) ** share));
    controls.update();
    return true;
  }

  zoom(factor: number) {
    this.strayed = true;
    this.camera.position.lerp(this.controls.target, 1 - 1 / factor);
    this.controls.update();
  }

  /** False for a key that means nothing here. */
  press({ key, shiftKey }: KeyboardEvent): boolean {
    const [arrow, factor] = [arrows[key], zoomKeys[key]];
    if (factor) this.zoom(factor);
    else if (key === "Home") this.fit();
    else if (arrow && shiftKey) this.controls.pan(-40 * arrow[0], 40 * arrow[1]);
    else if (arrow?.[0]) this.controls.rotateLeft(-0.15 * arrow[0]);
    else if (arrow) this.controls.rotateUp(0.1 * arrow[1]);
    else return false;
    this.strayed ||= arrow !== undefined;
    return true;
  }

  dispose() {
    this.controls.dispose();
  }

  private sees(point: Vector3): boolean {
    this.camera.updateMatrixWorld();
    const { x, y, z } = point.clone().project(this.camera);
    return Math.max(Math.abs(x), Math.abs(y), Math.abs(z)) < 1;
  }
}
