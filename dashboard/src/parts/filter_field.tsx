import { Icon } from "./icon";

interface Props {
  label: string;
  value: string;
  onChange: (value: string) => void;
}

export function FilterField({ label, value, onChange }: Props) {
  return (
    <label class="filter">
      <Icon name="search" />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        spellcheck={false}
        value={value}
        onInput={(event) => onChange(event.currentTarget.value)}
      />
    </label>
  );
}
