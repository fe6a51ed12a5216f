import { useEffect, useState } from "preact/hooks";
import { toast } from "../app/Toasts";
import { call, cards } from "../state/board";
import type { Ticket } from "../state/types";

/** The whole ticket, fetched again whenever its card changes. */
export function useTicket(id: number): Ticket | null {
  const card = cards.value.get(id);
  const [ticket, setTicket] = useState<Ticket | null>(null);
  useEffect(() => {
    let isCurrent = true;
    call<Ticket>("show_ticket", { id }).then(
      (fetched) => isCurrent && setTicket(fetched),
      (error) => toast(error.message),
    );
    return () => {
      isCurrent = false;
    };
  }, [id, card]);
  return ticket?.id === id ? ticket : null;
}
