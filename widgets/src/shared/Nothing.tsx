import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";

interface Props {
  Icon: LucideIcon;
  title: string;
  children: ComponentChildren;
  action?: ComponentChildren;
}

/** A whole screen that has nothing to show, and says why. */
export function Nothing({ Icon, title, children, action }: Props) {
  return (
    <main class="centred">
      <div class="nothing">
        <Icon size={30} />
        <h1>{title}</h1>
        <p class="lead">{children}</p>
        {action}
      </div>
    </main>
  );
}
