import type { DOMAttributes } from "preact";
import { useRef, useState } from "preact/hooks";
import { useSize } from "../parts/use_size";
import type { Point, Size } from "./layout";

interface Camera extends Point {
  scale: number;
}

const margin = 36;
const leastScale = 0.05;
const mostScale = 2.5;
const mostFittedScale = 1.1;
const zoomStep = 1.25;
const panStep = 60;

function fitted(content: Size, frame: Size): Camera {
  const across = (frame.width - 2 * margin) / content.width;
  const down = (frame.height - 2 * margin) / content.height;
  const scale = Math.max(leastScale, Math.min(mostFittedScale, across, down));
  const x = Math.round((frame.width - content.width * scale) / 2);
  const y = Math.round((frame.height - content.height * scale) / 2);
  return { x, y, scale };
}

/** Pans and zooms content in a frame. Until the user moves it, it keeps everything in view. */
export function useCamera(content: Size) {
  const frame = useRef<HTMLDivElement>(null);
  const size = useSize(frame);
  const [chosen, choose] = useState<Camera | null>(null);
  const whole = fitted(content, size);

  const fit = () => choose(null);
  const move = (change: (now: Camera) => Camera) => choose((now) => change(now ?? whole));
  const pan = (dx: number, dy: number) => move((now) => ({ ...now, x: now.x + dx, y: now.y + dy }));
  const zoom = (factor: number, around: Point = { x: size.width / 2, y: size.height / 2 }) =>
    move((now) => {
      const scale = Math.max(leastScale, Math.min(mostScale, now.scale * factor));
      const x = around.x - ((around.x - now.x) * scale) / now.scale;
      const y = around.y - ((around.y - now.y) * scale) / now.scale;
      return { x, y, scale };
    });
  const zoomIn = () => zoom(zoomStep);
  const zoomOut = () => zoom(1 / zoomStep);

  const keys: Record<string, (() => void) | undefined> = {
    ArrowLeft: () => pan(panStep, 0),
    ArrowRight: () => pan(-panStep, 0),
    ArrowUp: () => pan(0, panStep),
    ArrowDown: () => pan(0, -panStep),
    "+": zoomIn,
    "=": zoomIn,
    "-": zoomOut,
    "0": fit,
  };

  const handlers: DOMAttributes<HTMLDivElement> = {
    onPointerDown(event) {
      if ((event.target as Element).closest("button")) return;
      event.currentTarget.setPointerCapture(event.pointerId);
    },
    onPointerMove(event) {
      if (!event.currentTarget.hasPointerCapture(event.pointerId)) return;
      pan(event.movementX, event.movementY);
    },
    onWheel(event) {
      event.preventDefault();
      const { left, top } = event.currentTarget.getBoundingClientRect();
      zoom(Math.exp(-event.deltaY / 500), { x: event.clientX - left, y: event.clientY - top });
    },
    onKeyDown(event) {
      const action = keys[event.key];
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    },
    // The Tab key may reach a node that is out of sight.
    onFocusIn(event) {
      const target = event.target as Element;
      if (!target.matches(":focus-visible")) return;
      const seen = event.currentTarget.getBoundingClientRect();
      const { left, right, top, bottom } = target.getBoundingClientRect();
      if (left < seen.left || right > seen.right || top < seen.top || bottom > seen.bottom) fit();
    },
  };

  const { x, y, scale } = chosen ?? whole;
  const transform = `translate(${x}px, ${y}px) scale(${scale})`;
  return { frame, handlers, transform, fit, zoomIn, zoomOut };
}
