import type { TargetedKeyboardEvent } from "preact";
import { useId } from "preact/hooks";
import type { Setting } from "../api/wire";
import { type Draft, isStructured, textOf } from "../model/options";
import { StatusMark } from "../parts/status";

const mostRows = 12;

interface Props {
  name: string;
  setting: Setting;
  /** Undefined while it is as the controller has it. */
  draft: Draft | undefined;
  onEdit: (draft: Draft | undefined) => void;
}

export function OptionField({ name, setting, draft, onEdit }: Props) {
  const id = useId();
  const present = textOf(setting, setting.value);
  const usual = textOf(setting, setting.default_value);
  const text = draft === undefined ? present : (draft ?? usual);
  const canReset = draft === undefined ? setting.is_set : draft !== null;

  const field = {
    id,
    value: text,
    "aria-describedby": setting.description ? `${id}-about` : undefined,
    onInput({ currentTarget }: { currentTarget: { value: string } }) {
      onEdit(currentTarget.value === present ? undefined : currentTarget.value);
    },
  };

  return (
    <div class={draft === undefined ? "option" : "option edited"}>
      <div class="option-head">
        <label for={id}>{name}</label>
        <span class="quiet small">
          {isStructured(setting) ? `${setting.type}, as JSON` : setting.type}
        </span>
        {draft !== undefined && <span class="badge accent">edited</span>}
        {draft === undefined && setting.is_set && <span class="badge">set</span>}
        {canReset && (
          <button
            type="button"
            class="link small"
            aria-label={`Reset ${name}`}
            title={`Back to the default: ${usual || "no value"}`}
            onClick={() => onEdit(setting.is_set ? null : undefined)}
          >
            Reset
          </button>
        )}
      </div>
      <Editor setting={setting} field={field} />
      {draft?.includes("{{") && (
        <p class="beside small">
          <StatusMark tone="blocked" />
          What is set here stays text: it is never a template.
        </p>
      )}
      {setting.description && (
        <p id={`${id}-about`} class="quiet small">
          {setting.description}
        </p>
      )}
    </div>
  );
}

function submitOnControlEnter(event: TargetedKeyboardEvent<HTMLTextAreaElement>) {
  const isAsked = event.key === "Enter" && (event.ctrlKey || event.metaKey);
  if (isAsked) event.currentTarget.form?.requestSubmit();
}

function Editor({ setting, field }: { setting: Setting; field: { value: string } }) {
  if (setting.type === "boolean") {
    return (
      <select {...field}>
        {field.value === "" && <option value="">no value</option>}
        <option value="true">true</option>
        <option value="false">false</option>
      </select>
    );
  }
  // An <input> would drop the line ends of a string.
  if (setting.type === "string" || isStructured(setting)) {
    const rows = Math.min(mostRows, field.value.split("\n").length);
    return <textarea {...field} rows={rows} spellcheck={false} onKeyDown={submitOnControlEnter} />;
  }
  const placeholder = setting.type === "secret" ? "secret:…" : "no value";
  return <input {...field} placeholder={placeholder} spellcheck={false} autocomplete="off" />;
}
