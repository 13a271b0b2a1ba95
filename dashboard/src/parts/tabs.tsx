import type { TargetedKeyboardEvent } from "preact";
import { numeral } from "../model/format";

interface Props<Name> {
  tabs: { name: Name; count?: number }[];
  current: Name;
  onChoose: (name: Name) => void;
}

export function Tabs<Name extends string>({ tabs, current, onChoose }: Props<Name>) {
  function onKeyDown(event: TargetedKeyboardEvent<HTMLElement>) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step === undefined) return;
    const index = tabs.findIndex(({ name }) => name === current) + step;
    const button = [...event.currentTarget.querySelectorAll("button")].at(index % tabs.length);
    button?.focus();
    button?.click();
  }

  return (
    <div class="tabs" role="tablist" onKeyDown={onKeyDown}>
      {tabs.map(({ name, count }) => (
        <button
          key={name}
          role="tab"
          aria-selected={name === current}
          tabIndex={name === current ? 0 : -1}
          onClick={() => onChoose(name)}
        >
          {name}
          {count !== undefined && <span class="count">{numeral(count)}</span>}
        </button>
      ))}
    </div>
  );
}
