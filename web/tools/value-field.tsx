import { Plus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { JsonObject } from "../../workers/contract/common.ts";
import { isJsonObject } from "../../workers/contract/json.ts";
import { isSameJson } from "../../workers/contract/numbers.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { Checkbox, Field } from "../ui/forms/field.tsx";
import { ValueControl, type ValueFieldProps } from "./controls.tsx";
import { ParameterLabel } from "./definition.tsx";
import { t } from "./messages.ts";
import { type FormShape, getOwnProperty, initialValue, shapeProperties, typeName } from "./shape.ts";

interface PropertyFieldsProps {
  shape: FormShape;
  value: JsonObject;
  onChange: (value: JsonObject) => void;
}

/** A field for each property of an object. A field left empty is left out of the value. */
export function PropertyFields({ shape, value, onChange }: PropertyFieldsProps): ReactNode {
  const properties = shapeProperties(shape);
  const extraKeys = Object.keys(value).filter((key) => !properties.some(({ name }) => name === key));

  function change(name: string, member: unknown): void {
    const { [name]: _old, ...rest } = value;
    onChange(member === undefined ? rest : { ...value, [name]: member });
  }

  return (
    <>
      {properties.map((property) => (
        <ValueField
          key={property.name}
          {...property}
          value={getOwnProperty(value, property.name)}
          onChange={(member) => change(property.name, member)}
        />
      ))}
      {extraKeys.length > 0 && <p className="text-xs text-muted">{t.alsoSent(extraKeys.join(", "))}</p>}
    </>
  );
}

/**
 * Adapts the field of an optional property that has a default. Leaving it out would give the server that default, so
 * the field shows the default until it is changed. Emptied, it is an empty text or list, or else must be filled in.
 */
function withVisibleDefault(props: ValueFieldProps): ValueFieldProps {
  const { shape, required, value, onChange } = props;
  if (required || shape.default === undefined) return props;
  const shown = { ...props, value: value === undefined ? shape.default : value };
  return shape.kind === "string"
    ? { ...shown, onChange: (text) => onChange(text ?? "") }
    : { ...shown, required: true };
}

function ValueField(property: ValueFieldProps): ReactNode {
  const props = withVisibleDefault(property);
  const { shape, name, required, value, onChange } = props;
  const label = <ParameterLabel name={name} type={typeName(shape)} required={property.required} title={shape.title} />;
  if (shape.kind !== "object" && shape.kind !== "array") {
    return (
      <Field label={label} hint={shape.description} path={name}>
        <ValueControl {...props} />
      </Field>
    );
  }
  return (
    <fieldset className="grid gap-1.5">
      <legend>{label}</legend>
      {shape.description && <p className="text-xs text-muted">{shape.description}</p>}
      <div className="mt-1 grid gap-3 border-l-2 pl-3">
        {shape.kind === "array" ? (
          <ArrayFields
            {...props}
            shape={shape.items()}
            onChange={(items) => onChange(emptyAsAbsent(items, required))}
          />
        ) : (
          <ObjectFields name={name} shape={shape} required={required} value={value} onChange={onChange} />
        )}
      </div>
    </fieldset>
  );
}

function emptyAsAbsent(items: unknown[], required: boolean): unknown[] | undefined {
  return items.length > 0 || required ? items : undefined;
}

/**
 * The fields of a nested object. An optional one shows none until the user adds it, so that its required properties do
 * not block the form.
 */
function ObjectFields({ shape, name, required, value, onChange }: ValueFieldProps): ReactNode {
  const present = required || isJsonObject(value);
  return (
    <>
      {present && <PropertyFields shape={shape} value={isJsonObject(value) ? value : {}} onChange={onChange} />}
      {!required && (
        <Button
          size="small"
          icon={present ? X : Plus}
          className="justify-self-start"
          onClick={() => onChange(present ? undefined : initialValue(shape))}
        >
          <span className="truncate">{present ? t.remove(name) : t.add(name)}</span>
        </Button>
      )}
    </>
  );
}

/** The fields of an array. `shape` describes one item, not the array. */
function ArrayFields(props: Omit<ValueFieldProps, "onChange"> & { onChange: (items: unknown[]) => void }): ReactNode {
  const { shape, name, value, onChange } = props;
  const items: unknown[] = Array.isArray(value) ? value : [];
  // Controls hold the text being typed, so a removal changes their keys to remount them with the items that moved up.
  const [removals, setRemovals] = useState(0);

  function remove(index: number): void {
    setRemovals(removals + 1);
    onChange(items.toSpliced(index, 1));
  }

  if (shape.kind === "enum") {
    return shape.choices.map(({ label, value: choice }) => (
      <Checkbox
        key={label}
        label={label}
        checked={items.some((item) => isSameJson(item, choice))}
        onChange={({ target }) =>
          onChange(target.checked ? [...items, choice] : items.filter((item) => !isSameJson(item, choice)))
        }
      />
    ));
  }
  return (
    <>
      {items.map((item, index) => {
        const itemName = `${name}[${index}]`;
        return (
          <div key={`${removals} ${itemName}`} className="grid grid-cols-[1fr_auto] gap-1">
            <ValueField
              name={itemName}
              shape={shape}
              required
              // An item that is still empty comes back from a draft as null.
              value={shape.kind === "json" ? item : (item ?? undefined)}
              onChange={(next) => onChange(items.with(index, next))}
            />
            <IconButton icon={X} label={t.remove(itemName)} onClick={() => remove(index)} />
          </div>
        );
      })}
      <Button
        size="small"
        icon={Plus}
        className="justify-self-start"
        onClick={() => onChange([...items, initialValue(shape)])}
      >
        {t.addItem}
      </Button>
    </>
  );
}
