import { Matrix4, Plane, Raycaster, Vector2, Vector3, type Camera } from "three";
import type { Batch } from "./batch";

/** What lies under the pointer. The floor and the scenario's own solids have an empty `part`. */
export interface Target {
  part: string;
  at: Vector3;
}

/** One of a crowd is small and on the move, and so is hit from this many pixels away. */
const nearMiss = 14;
/** To try a ray on more shapes than this would hold up the pointer. */
const mostTried = 3000;

/** `pointer` runs from -1 to 1 across a view of this size. */
function nearestIn(batches: Batch[], camera: Camera, pointer: Vector2, size: Vector2): Target | undefined {
  const projection = new Matrix4().multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse);
  const seen = new Vector3();
  let nearest: Target | undefined;
  let least = nearMiss;
  for (const { mesh, owners } of batches) {
    for (let shape = 0; shape < mesh.count; shape++) {
      seen.fromArray(mesh.instanceMatrix.array, 16 * shape + 12).applyMatrix4(projection);
      const pixels = Math.hypot((seen.x - pointer.x) * size.x, (seen.y - pointer.y) * size.y) / 2;
      if (pixels >= least || Math.abs(seen.z) > 1) continue;
      least = pixels;
      nearest = { part: owners[shape] ?? "", at: new Vector3().fromArray(mesh.instanceMatrix.array, 16 * shape + 12) };
    }
  }
  return nearest;
}

/** What one sees through is taken only if nothing else is behind it. `crowds` are some of the batches. */
export function pick(
  batches: Batch[],
  crowds: Batch[],
  camera: Camera,
  at: Vector2,
  size: Vector2,
): Target | undefined {
  const caster = new Raycaster();
  const pointer = new Vector2((2 * at.x) / size.x - 1, 1 - (2 * at.y) / size.y);
  caster.setFromCamera(pointer, camera);
  const hits = batches
    .filter((batch) => batch.mesh.count <= mostTried || !crowds.includes(batch))
    .flatMap(({ mesh, owners }) =>
      caster.intersectObject(mesh).map(({ distance, point, instanceId = 0 }) => ({
        distance,
        part: owners[instanceId] ?? "",
        at: point,
        clear: mesh.material.transparent,
      })),
    )
    .sort((a, b) => a.distance - b.distance);
  const hit = hits.find(({ clear }) => !clear) ?? hits[0];
  if (hit?.part) return hit;
  const floor = caster.ray.intersectPlane(new Plane(new Vector3(0, 0, 1)), new Vector3());
  return nearestIn(crowds, camera, pointer, size) ?? hit ?? (floor ? { part: "", at: floor } : undefined);
}
