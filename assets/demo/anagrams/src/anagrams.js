function letters(word) {
  return [...word.toLowerCase()].sort().join('');
}

/** Groups words that are anagrams of each other, in the order in which they first appear. */
export function groupAnagrams(words) {
  const groups = [];
  for (const word of words) {
    const group = groups.find(([first]) => letters(first) === letters(word));
    if (group) group.push(word);
    else groups.push([word]);
  }
  return groups;
}
