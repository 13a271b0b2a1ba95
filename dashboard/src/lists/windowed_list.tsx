import type { ComponentChildren, TargetedKeyboardEvent } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useSize } from "../parts/use_size";

const rowHeight = 34;
const spareRows = 6;

interface Props<Item> {
  label: string;
  items: readonly Item[];
  keyOf: (item: Item) => string;
  selected: string;
  onSelect: (item: Item) => void;
  children: (item: Item) => ComponentChildren;
}

/** A list of any length, of which only the rows in sight exist. */
export function WindowedList<Item>(props: Props<Item>) {
  const { label, items, keyOf, selected, onSelect, children: cellsOf } = props;
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const { height } = useSize(scroller);
  const [, setScrolls] = useState(0);
  const indexOf = (key: string) => items.findIndex((item) => keyOf(item) === key);

  // Rows come and go above those that are being read, which must stay where they are.
  const anchor = useRef<{ key: string; index: number } | null>(null);
  const anchorNow = anchor.current ? indexOf(anchor.current.key) : -1;
  const shift = anchor.current && anchorNow >= 0 ? anchorNow - anchor.current.index : 0;
  const lowest = Math.max(0, items.length * rowHeight - height);
  const top = Math.min(lowest, Math.max(0, (scroller.current?.scrollTop ?? 0) + shift * rowHeight));
  const topIndex = Math.floor(top / rowHeight);
  useLayoutEffect(() => {
    if (shift !== 0) scroller.current?.scrollTo({ top });
    const item = top > 0 ? items[topIndex] : undefined;
    anchor.current = item === undefined ? null : { key: keyOf(item), index: topIndex };
  });

  const rowsInSight = Math.ceil(height / rowHeight);
  const first = Math.max(0, topIndex - spareRows);
  const rows = items.slice(first, topIndex + rowsInSight + spareRows);

  function onKeyDown(event: TargetedKeyboardEvent<HTMLElement>) {
    const step = {
      ArrowUp: -1,
      ArrowDown: 1,
      PageUp: -rowsInSight,
      PageDown: rowsInSight,
      Home: -Infinity,
      End: Infinity,
    }[event.key];
    if (step === undefined) return;
    event.preventDefault();
    const index = Math.max(0, Math.min(items.length - 1, indexOf(selected) + step));
    const item = items[index];
    if (item === undefined) return;
    onSelect(item);
    const showsRow = Math.max((index + 1) * rowHeight - height, Math.min(top, index * rowHeight));
    event.currentTarget.scrollTo({ top: showsRow });
  }

  return (
    <div
      class="rows"
      ref={scroller}
      role="listbox"
      aria-label={label}
      aria-activedescendant={`${id}-${indexOf(selected)}`}
      tabIndex={0}
      onScroll={() => setScrolls((count) => count + 1)}
      onKeyDown={onKeyDown}
    >
      <div style={{ height: items.length * rowHeight, paddingTop: first * rowHeight }}>
        {rows.map((item, offset) => (
          <div
            key={keyOf(item)}
            id={`${id}-${first + offset}`}
            class="row"
            style={{ height: rowHeight }}
            role="option"
            aria-selected={keyOf(item) === selected}
            aria-posinset={first + offset + 1}
            aria-setsize={items.length}
            onClick={() => onSelect(item)}
          >
            {cellsOf(item)}
          </div>
        ))}
      </div>
    </div>
  );
}
