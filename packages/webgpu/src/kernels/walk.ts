/**
 * Declares a variable for each of `places`: where element `index` lies in a strided view. The list has
 * `p.rank` axes from item `first` on, the innermost first, each a size and then a stride for each place.
 */
export function walk(index: string, places: readonly string[], first = "0"): string {
  const moves = places.map((place, at) => `${place} += along * item(entry + ${at + 1});`);
  return `${places.map((place) => `var ${place} = 0;`).join(" ")}
  var rest = ${index};
  for (var axis = 0; axis < p.rank; axis++) {
    let entry = ${first} + axis * ${1 + places.length};
    var along = rest;
    if (axis + 1 < p.rank) { rest = over(rest, item(entry)); along -= rest * item(entry); }
    ${moves.join(" ")}
  }`;
}
