// Values and times as people read them, and as the language writes them.

import { Type_Kind, type Type, type Value, type Variable } from "#proto/world";
import { splitOutside } from "./words";

export const toShown = (si: number, type?: Type) => (si - (type?.unit?.offset ?? 0)) / (type?.unit?.factor || 1);
export const toSi = (shown: number, type?: Type) => shown * (type?.unit?.factor || 1) + (type?.unit?.offset ?? 0);

export function unitSymbol(type?: Type): string {
  const symbol = type?.unit?.symbol ?? "";
  return symbol
    .replace(/\^2\b/g, "²")
    .replace(/\^3\b/g, "³")
    .replaceAll("*", "·")
    .replace(/deg([CF])/, "°$1")
    .replace("ohm", "Ω");
}

/** Three figures or so. What is only the solver's rounding shows as 0. */
export function figures(number: number): string {
  const size = Math.abs(number);
  if (size < 5e-4) return "0";
  if (size >= 1e7) return number.toExponential(2);
  const decimals = size >= 100 ? 0 : size >= 10 ? 1 : size >= 0.1 ? 2 : 3;
  return String(Number(number.toFixed(decimals))).replace("-", "−");
}

export const showNumber = (si: number, type?: Type) => `${figures(toShown(si, type))} ${unitSymbol(type)}`.trimEnd();

export function showSetting(si: number, type?: Type): string {
  const shown = toShown(si, type);
  const tiny = shown !== 0 && Math.abs(shown) < 0.01 && !type?.unit?.offset;
  return tiny ? `${Number(shown.toPrecision(3))} ${unitSymbol(type)}`.trimEnd() : showNumber(si, type);
}

export function showValue(value: Value | undefined, type?: Type): string {
  switch (value?.kind.case) {
    case "number":
      return showNumber(value.kind.value, type);
    case "boolean":
      return value.kind.value ? "Yes" : "No";
    case "text":
    case "name":
      return value.kind.value;
    case "vector":
      return value.kind.value.elements.map((element) => showNumber(element, type).replace(" ", "\u00a0")).join(", ");
    default:
      return "–";
  }
}

/** A `Bool` counts as 0 or 1, an enum from 0, and what has no number is NaN. */
export function numberOf(value: Value | undefined, type?: Type): number {
  const kind = value?.kind;
  if (kind?.case === "number" || kind?.case === "boolean") return Number(kind.value);
  return kind?.case === "name" && type?.kind === Type_Kind.ENUM ? type.enumValues.indexOf(kind.value) : NaN;
}

/** Whether `numberOf` gives a number for values of this type. */
export const isScalar = (type?: Type) =>
  type?.size === 0 && [Type_Kind.NUMBER, Type_Kind.INT, Type_Kind.BOOL, Type_Kind.ENUM].includes(type.kind);

/** Whether a variable is a share of a whole, which people read in per cent. */
export const isShare = ({ type, low, high }: Variable) =>
  type?.kind === Type_Kind.NUMBER && !type.unit?.symbol && low === 0 && high !== undefined && high <= 1;

/** The inverse of `numberOf`, in the language. */
export function literal(si: number, type?: Type): string {
  if (type?.kind === Type_Kind.BOOL) return si ? "true" : "false";
  if (type?.kind === Type_Kind.ENUM) return type.enumValues[si] ?? "";
  const number = Number(toShown(si, type).toPrecision(12));
  const symbol = type?.unit?.symbol ?? "";
  // A unit cannot begin with a digit where it follows a number.
  return symbol.startsWith("1/") ? `${number} * (1 / 1 ${symbol.slice(2)})` : `${number} ${symbol}`.trimEnd();
}

export const textLiteral = (text: string) => `"${text.replace(/["\\]/g, "\\$&").replace(/\s/g, " ")}"`;

/** Such as `2:05` or `1:02:05`. */
export function clockTime(seconds: number): string {
  const whole = Math.floor(seconds + 1e-6);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const two = (number: number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(whole % 60)}`;
}

/** Such as `30 s` or `10 min`. */
export function span(seconds: number): string {
  if (seconds >= 3600) return `${figures(seconds / 3600)} h`;
  return seconds >= 60 ? `${figures(seconds / 60)} min` : `${figures(seconds)} s`;
}

/** `1, 2, 30 cm` as a vector, in which bare numbers have the type's unit. Anything else is left as it is. */
export function vectorLiteral(text: string, type?: Type): string {
  const elements = splitOutside(text.replaceAll("−", "-"), ",");
  const written = (one: string) => (Number.isFinite(Number(one)) ? literal(toSi(Number(one), type), type) : one);
  return elements.length > 1 ? `[${elements.map(written).join(", ")}]` : text;
}
