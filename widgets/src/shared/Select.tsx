interface Props<Value extends string> {
  label?: string;
  value: string;
  /** Each is its own text, or a value with its text. */
  options: readonly (string | readonly [string, string])[];
  onChange: (value: Value) => void;
  class?: string;
  disabled?: boolean;
}

export function Select<Value extends string>({ label, options, onChange, ...rest }: Props<Value>) {
  return (
    <select aria-label={label} onChange={(event) => onChange(event.currentTarget.value as Value)} {...rest}>
      {options.map((option) => {
        const [value, text] = typeof option === "string" ? [option, option] : option;
        return (
          <option key={value} value={value}>
            {text}
          </option>
        );
      })}
    </select>
  );
}
