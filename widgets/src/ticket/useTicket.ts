import { useFetched } from "../shared/useFetched";
import { cards } from "../state/board";
import type { Ticket } from "../state/types";

/** The whole ticket, fetched again whenever its card changes. */
export function useTicket(id: number): Ticket | null {
  return useTicketOrError(id).ticket;
}

export function useTicketOrError(id: number) {
  const { value, error } = useFetched<Ticket>("show_ticket", { id }, cards.value.get(id));
  return { ticket: value?.id === id ? value : null, error };
}
