import { child, segmentsOf, WILDCARD, type Path, type Segment } from "../../lib/properties/path";
import type { ResourceSchema, Shape } from "../../lib/properties/shape";
import { isBag, isList, isOpaque, isSecret, isUnknown, own, unwrap, type Value } from "../../lib/properties/value";

/** Everything known to lie at one path: the values found there, and the types that the schema allows. */
export class Place {
  private constructor(
    private readonly values: readonly Value[],
    private readonly shapes: readonly Shape[],
    private readonly objects: ResourceSchema["objects"],
    private readonly insideSecret: boolean,
    /** It lies below a value that is unknown or cannot be read, so anything may be here. */
    private readonly hidden: boolean,
  ) {}

  static root(values: readonly Value[], schema?: Pick<ResourceSchema, "shape" | "objects">): Place {
    return new Place(values, schema ? [schema.shape] : [], schema?.objects ?? {}, false, false);
  }

  get exists(): boolean {
    return this.values.length > 0 || this.shapes.length > 0;
  }

  get mayExist(): boolean {
    return this.exists || this.hidden;
  }

  /** Whether it holds plain values only, which no path can enter. */
  get isPlain(): boolean {
    const values = this.values.map(unwrap).filter((value) => value !== null && !isUnknown(value));
    const isAllPlain = values.every((value) => typeof value !== "object") && this.shapes.every((s) => s === "scalar");
    return isAllPlain && values.length + this.shapes.length > 0;
  }

  /** Whether it holds text with a structure of its own, such as JSON or YAML. */
  get isDocument(): boolean {
    return this.values.map(unwrap).some((value) => typeof value === "string" && /^\s*[[{]|\n/.test(value));
  }

  /** The keys one level down that may be shown to the user. */
  get names(): string[] {
    const visible = this.insideSecret ? [] : this.values.filter(isBag);
    const declared = this.shapes.flatMap((shape) => Object.keys(this.fieldsOf(shape)));
    return [...new Set([...visible.flatMap(Object.keys), ...declared])];
  }

  /** Whether the schema lets it have any key, as it does for tags. */
  get isMap(): boolean {
    return this.shapes.some((shape) => shape[0] === "map");
  }

  get isList(): boolean {
    return this.values.map(unwrap).some(isList) || this.shapes.some((shape) => shape[0] === "list");
  }

  at(path: Path): Place {
    return path.reduce<Place>((place, segment) => place.step(segment), this);
  }

  step(segment: Segment): Place {
    const negative = typeof segment === "number" && segment < 0;
    return new Place(
      negative ? [] : this.values.flatMap((value) => valuesBelow(value, segment)),
      negative ? [] : [...new Set(this.shapes.flatMap((shape) => this.shapesBelow(shape, segment)))].flatMap(members),
      this.objects,
      this.insideSecret || this.values.some(isSecret),
      !negative && (this.hidden || this.values.map(unwrap).some((value) => isUnknown(value) || isOpaque(value))),
    );
  }

  private shapesBelow(shape: Shape, segment: Segment): Shape[] {
    if (typeof shape === "string") return shape === "any" ? [shape] : [];
    if (shape[0] === "list") return typeof segment === "number" || segment === WILDCARD ? [shape[1]] : [];
    if (typeof segment === "number") return [];
    if (shape[0] === "map") return [shape[1]];
    const field = own(this.fieldsOf(shape), segment);
    return segment === WILDCARD ? Object.values(this.fieldsOf(shape)) : field ? [field] : [];
  }

  private fieldsOf(shape: Shape): Readonly<Record<string, Shape>> {
    return typeof shape !== "string" && shape[0] === "object" ? (own(this.objects, shape[1]) ?? {}) : {};
  }
}

function members(shape: Shape): Shape[] {
  return typeof shape !== "string" && shape[0] === "union" ? shape[1].flatMap(members) : [shape];
}

function valuesBelow(value: Value, segment: Segment): Value[] {
  const parent = unwrap(value);
  if (segment !== WILDCARD) return [child(parent, segment)].filter((found) => found !== undefined);
  const found = segmentsOf(parent).map((key) => child(parent, key) ?? null);
  return found.length === 0 && (isList(parent) || isBag(parent)) ? [null] : found;
}
