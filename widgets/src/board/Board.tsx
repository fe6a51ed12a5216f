import { columns } from "../state/moves";
import { COLUMNS, type ColumnId } from "../state/types";
import { Column } from "./Column";
import "./board.css";

export function Board() {
  return (
    <main class="board">
      {(Object.keys(COLUMNS) as ColumnId[]).map((id) => (
        <Column key={id} id={id} cards={columns.value[id]} />
      ))}
    </main>
  );
}
