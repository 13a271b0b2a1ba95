import type { ComponentChildren } from "preact";
import { Icon, type IconName } from "./icon";

export function Empty(props: { icon: IconName; title: string; children: ComponentChildren }) {
  return (
    <div class="empty">
      <Icon name={props.icon} />
      <strong>{props.title}</strong>
      <p>{props.children}</p>
    </div>
  );
}
