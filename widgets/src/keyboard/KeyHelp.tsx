import { Dialog } from "../shared/Dialog";
import { isMember } from "../state/board";
import { actions } from "./actions";
import "./keyboard.css";

export function KeyHelp() {
  const keyed = (onTicket: boolean) =>
    actions().flatMap(({ key, label, takes }) => (key && Boolean(takes) === onTicket ? [[key, label]] : []));
  const groups = {
    "Getting about": [
      ["h j k l", "Move about, or arrows"],
      ...(isMember.value ? [["Shift h j k l", "Move the card"]] : []),
      ["/", "Search"],
      ["Ctrl K", "Commands and tickets"],
      ["Ctrl Enter", "Send a form"],
      ["Esc", "Close, or clear"],
    ],
    "On the board": keyed(false),
    "On a ticket": [["Enter", "Open"], ...keyed(true).slice(1)],
  };
  return (
    <Dialog title="Keys" label="Keys">
      <div class="key-help">
        {Object.entries(groups).map(([heading, rows]) => (
          <section key={heading}>
            <h3>{heading}</h3>
            <dl>
              {rows.map(([keys = "", label]) => (
                <div key={keys}>
                  <dt>{label?.replace("…", "")}</dt>
                  <dd>
                    {keys.split(" ").map((key) => (
                      <kbd key={key}>{key}</kbd>
                    ))}
                  </dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
    </Dialog>
  );
}
