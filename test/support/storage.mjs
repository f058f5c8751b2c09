/** Stands for the editor's workspace state, which also keeps JSON only. */
export function memoryStorage(initial = {}) {
  const values = new Map(
    Object.entries(initial).map(([key, value]) => [key, JSON.stringify(value)]),
  );
  return {
    get: (key) => (values.has(key) ? JSON.parse(values.get(key)) : undefined),
    update: async (key, value) => void values.set(key, JSON.stringify(value)),
  };
}

export function memorySecrets() {
  const values = new Map();
  return {
    values,
    get: async (key) => values.get(key),
    store: async (key, value) => void values.set(key, value),
  };
}
