import { type ComponentProps, type ReactNode, useState } from "react";
import { isJsonNumber } from "../../workers/contract/json.ts";
import { isInteger, isSameJson, parseNumber, toDouble, toText } from "../../workers/contract/numbers.ts";
import { formatJson, tryParseJson } from "../json.ts";
import { Input, Select, Textarea } from "../ui/forms/field.tsx";
import { t } from "./messages.ts";
import { findRoundingError } from "./rounding.ts";
import { type EnumChoice, getOwnProperty, type ShapeProperty } from "./shape.ts";

const BOOLEANS = [true, false].map((value) => ({ value, label: String(value) }));

const INPUT_TYPES = new Map([
  ["date", "date"],
  ["email", "email"],
  ["uri", "url"],
]);

export interface ValueFieldProps extends ShapeProperty {
  value: unknown;
  onChange: (value: unknown) => void;
}

/** The input for one value that is not edited as an object or an array. An empty input means undefined. */
export function ValueControl(props: ValueFieldProps): ReactNode {
  const { shape, required, value, onChange } = props;
  switch (shape.kind) {
    case "enum":
      return <ChoiceSelect {...props} choices={shape.choices} />;
    case "boolean":
      return <ChoiceSelect {...props} choices={BOOLEANS} />;
    case "number":
    case "integer":
      return <NumberInput {...props} shape={shape} />;
    case "string": {
      const type = INPUT_TYPES.get(shape.format ?? "");
      const text = {
        required,
        value: value === undefined ? "" : toText(value),
        onChange: ({ target }: { target: { value: string } }) => onChange(target.value || undefined),
      };
      return type ? <Input type={type} {...text} /> : <Textarea rows={1} className="resize-none" {...text} />;
    }
    default:
      return <JsonControl required={required} value={value} onChange={onChange} />;
  }
}

/** The input for a number, which is sent with the digits that were typed. */
function NumberInput({
  shape,
  required,
  value,
  onChange,
}: ValueFieldProps & { shape: { kind: "number" | "integer" } }): ReactNode {
  // A browser's number input cannot hold a number beyond the range of doubles, such as a default of 1e400.
  const [isOutOfRange] = useState(isJsonNumber(value) && !Number.isFinite(toDouble(value)));
  if (isOutOfRange) return <JsonControl required={required} value={value} onChange={onChange} />;
  return (
    <Input
      type="number"
      // A step of 1 would count from the starting value, and a model may have given 1.5.
      step="any"
      min={toLimit(shape.minimum)}
      max={toLimit(shape.maximum)}
      required={required}
      defaultValue={isJsonNumber(value) ? toText(value) : undefined}
      onChange={({ target }) => {
        const number = parseNumber(target.value);
        const isFraction = shape.kind === "integer" && number !== undefined && !isInteger(number);
        target.setCustomValidity(isFraction ? t.notWhole : findRoundingError(target.value));
        onChange(number);
      }}
    />
  );
}

/** A browser compares only so many digits, so a bound beyond the safe integers is left to the server. */
function toLimit(bound: number | undefined): number | undefined {
  return bound !== undefined && Math.abs(bound) <= Number.MAX_SAFE_INTEGER ? bound : undefined;
}

function ChoiceSelect({ choices, required, value, onChange }: ValueFieldProps & { choices: EnumChoice[] }): ReactNode {
  const listed = choices.find((choice) => isSameJson(choice.value, value));
  const chosen = value === undefined ? "" : JSON.stringify(listed ? listed.value : value);
  const options = choices.map((choice) => ({ ...choice, json: JSON.stringify(choice.value) }));
  return (
    <Select required={required} value={chosen} onChange={({ target }) => onChange(tryParseJson(target.value))}>
      <option value="">{required ? "" : t.unset}</option>
      {options.map(({ json, label }) => (
        <option key={json} value={json}>
          {label}
        </option>
      ))}
      {/* A model may have given a value that the schema does not list. */}
      {chosen && !listed && <option>{chosen}</option>}
    </Select>
  );
}

interface JsonControlProps extends Omit<ComponentProps<"textarea">, "value" | "onChange"> {
  value: unknown;
  /** Returns an error message for an invalid value, or "" for a valid one. */
  validate?: (value: unknown) => string;
  onChange: (value: unknown) => void;
}

/** The only key of an object that stands for text which is not yet valid, so that a form's draft keeps that text. */
const UNFINISHED = "\0unfinished";

/** A text area for JSON. The browser blocks the form while its text is invalid. */
export function JsonControl({ value, validate, onChange, ...rest }: JsonControlProps): ReactNode {
  const unfinished = getOwnProperty(value, UNFINISHED);

  function findError(text: string): string {
    const parsed = tryParseJson(text);
    return parsed === undefined && text.trim() ? t.notJson : validate?.(parsed) || findRoundingError(text);
  }

  return (
    <Textarea
      ref={(box) => box?.setCustomValidity(typeof unfinished === "string" ? findError(unfinished) : "")}
      spellCheck={false}
      placeholder="JSON"
      className="font-mono text-xs/5"
      defaultValue={typeof unfinished === "string" ? unfinished : value === undefined ? "" : formatJson(value)}
      onChange={({ target: { value: text } }) =>
        onChange(findError(text) ? { [UNFINISHED]: text } : tryParseJson(text))
      }
      {...rest}
    />
  );
}
