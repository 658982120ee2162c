// The built-in types that hand a library's values on. A route has no step for `await`, so a promise is also its value.

interface Iterable<T> {
  [index: number]: T;
}
interface Array<T> extends Iterable<T> {
  at(): T;
  find(test: (item: T) => unknown): T;
  findLast(test: (item: T) => unknown): T;
  pop(): T;
  shift(): T;
  push(item: T): number;
  filter(test: (item: T) => unknown): this;
  slice(): this;
  concat(): this;
  reverse(): this;
  sort(compare: (a: T, b: T) => number): this;
  toSorted(compare: (a: T, b: T) => number): this;
  values(): Iterable<T>;
  forEach(visit: (item: T) => unknown): void;
  map(visit: (item: T) => unknown): unknown;
  flatMap(visit: (item: T) => unknown): unknown;
  some(test: (item: T) => unknown): boolean;
  every(test: (item: T) => unknown): boolean;
  findIndex(test: (item: T) => unknown): number;
  reduce(fold: (sum: unknown, item: T) => unknown): unknown;
}
interface Map<K, V> {
  get(key: K): V;
  values(): Iterable<V>;
  forEach(visit: (value: V) => unknown): void;
}
interface Thenable<T> {
  then(use: (value: T) => unknown): unknown;
}
type Promise<T> = T | Thenable<T>;
type PromiseLike<T> = Promise<T>;
type ReadonlyArray<T> = Array<T>;
type Set<T> = Array<T>;
type ReadonlySet<T> = Array<T>;
type ReadonlyMap<K, V> = Map<K, V>;
type ArrayLike<T> = Iterable<T>;
type IterableIterator<T> = Iterable<T>;
type AsyncIterable<T> = Iterable<T>;
type AsyncIterableIterator<T> = Iterable<T>;
type Generator<T> = Iterable<T>;
type AsyncGenerator<T> = Iterable<T>;
type Record<K, V> = { [key: string]: V };
type Awaited<T> = T;
type Partial<T> = T;
type Required<T> = T;
type Readonly<T> = T;
type NonNullable<T> = T;
type NoInfer<T> = T;
type Exclude<T> = T;
type Extract<T> = T;
type ReturnType<F> = F extends () => infer R ? R : never;
type InstanceType<F> = ReturnType<F>;
type Parameters<F> = F extends (a: infer A, b: infer B, c: infer C) => unknown ? [A, B, C] : never;
type ConstructorParameters<F> = Parameters<F>;

declare namespace JSX {
  type LibraryManagedAttributes<Component, Props> = Props;
}

declare namespace python {
  interface Iterable<T> {
    [index: number]: T;
    pop(): T;
    popleft(): T;
    copy(): this;
  }
  interface Mapping<K, V> {
    [key: string]: V;
    get(): V;
    pop(): V;
    setdefault(): V;
    __iter__(): Iterable<K>;
    keys(): Iterable<K>;
    values(): Iterable<V>;
    items(): Iterable<[K, V]>;
    copy(): this;
  }
  interface ContextManager<T> {
    __enter__(): T;
    __aenter__(): T;
  }
  type AbstractContextManager<T> = ContextManager<T>;
  type AsyncContextManager<T> = ContextManager<T>;
  type AbstractAsyncContextManager<T> = ContextManager<T>;
  type list<T> = Iterable<T>;
  type List<T> = Iterable<T>;
  type set<T> = Iterable<T>;
  type Set<T> = Iterable<T>;
  type frozenset<T> = Iterable<T>;
  type FrozenSet<T> = Iterable<T>;
  type deque<T> = Iterable<T>;
  type Collection<T> = Iterable<T>;
  type Sequence<T> = Iterable<T>;
  type MutableSequence<T> = Iterable<T>;
  type Iterator<T> = Iterable<T>;
  type Generator<T> = Iterable<T>;
  type AsyncIterable<T> = Iterable<T>;
  type AsyncIterator<T> = Iterable<T>;
  type AsyncGenerator<T> = Iterable<T>;
  type tuple<A, B = never, C = never> = Iterable<A | B | C>;
  type Tuple<A, B = never, C = never> = tuple<A, B, C>;
  type dict<K, V> = Mapping<K, V>;
  type Dict<K, V> = Mapping<K, V>;
  type defaultdict<K, V> = Mapping<K, V>;
  type OrderedDict<K, V> = Mapping<K, V>;
  type MutableMapping<K, V> = Mapping<K, V>;
  type Awaitable<T> = T;
  type Coroutine<Y, S, T> = T;
  type Annotated<T> = T;
  type ClassVar<T> = T;
  type Final<T> = T;
}
