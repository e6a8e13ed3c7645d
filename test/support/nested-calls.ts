/** Programs that nest calls in every kind of syntax. In a form, `$E` is an expression and `$S` is a statement. */
import fc from "fast-check";

const linesOf = (text) => text.trim().split("\n");

const SCRIPT = {
  expressions: linesOf(`
f($E, ...$E)
new F($E)
new ($E)
$E($E)
$E?.a?.($E)
$E[$E]
$E?.[$E]
require($E)
require("a", $E)
import($E)
import("a", $E)
tag\`a\${$E}b\${$E}\`
\`a\${$E}\`
[$E, , ...$E]
{ a: $E, [$E]: $E, ...$E }
{ [$E](a = $E) { $S }, get b() { $S }, set b(c) { $S } }
$E ? $E : $E
$E && $E
$E || $E
$E ?? $E
$E + $E
$E ** $E
$E in $E
$E, $E
!$E
typeof $E
delete $E.a
$E.a++
$E.a = $E
$E[$E] += $E
$E.a ??= $E
[a = $E, $E.b] = $E
{ [$E]: a = $E, ...$E.b } = $E
async (a = $E, { b = $E }, ...[c = $E]) => await $E
() => { $S }
function* (a = $E) { yield $E; yield* $E; }
class extends $E { constructor() { super($E); super.a($E); $S } }
class { a = $E; static b = $E; #c = $E; [$E] = $E; [$E]; accessor d = $E; static { $S } }
class { [$E](a = $E) { $S } #b() { $S } get c() { $S } set c(d) { $S } static e() { $S } }
class { @f($E) a() {} @f($E) b; @f($E) set c(d) {} }
`),
  statements: linesOf(`
$E;
{ $S $S }
{ const a = $E, { b = $E, [$E]: c } = $E; }
{ using a = $E; }
var [d = $E] = $E;
if ($E) { $S } else if ($E) { $S } else { $S }
for (let a = $E; $E; $E) { $S }
for ($E; ; ) { $S continue; }
for (const { a = $E } of $E) { $S }
for ($E.a in $E) { $S }
for (var a = $E in $E) { $S }
while ($E) { $S break; }
do { $S } while ($E);
label: { $S }
switch ($E) { case $E: case $E: $S case $E: default: $S case $E: }
try { $S } catch ({ a = $E }) { $S } finally { $S }
throw $E;
with ($E) { $S }
function g(a = $E) { return $E; $S }
async function h() { for await (const a of $E) { $S } }
{ @f($E) class A { a() { $S } } }
`),
  tops: linesOf(`
$S
export default $E;
export default function (a = $E) { $S }
export default class { a = $E; }
export const a = $E;
module.exports = $E;
`),
};

export const JAVASCRIPT = {
  ...SCRIPT,
  expressions: [...SCRIPT.expressions, "<A b={$E} {...$E} c=<D e={$E} />>{$E}<>{...$E}</></A>"],
};

export const TYPESCRIPT = {
  expressions: [
    ...SCRIPT.expressions,
    ...linesOf(`
$E as A
$E satisfies A
<A>$E
$E!
f<A>($E)
$E<A>
class { constructor(private a = $E, @f($E) readonly b: B) {} c(@f($E) d, @f($E) e = $E, @f($E) { g }) {} }
class { constructor(@f($E) private a = $E) {} @f($E) declare b: B; }
`),
  ],
  statements: [...SCRIPT.statements, "{ enum A { B = $E, C } }"],
  tops: [...SCRIPT.tops, "namespace A.B { export const a = $E; $S }", "export = $E;"],
};

/** Here `>` begins a line of a block, and `;;` one beside it. */
export const PYTHON = {
  expressions: linesOf(`
f($E, *$E, a=$E, **$E)
f(a for a in $E)
$E($E)
$E.a($E)
$E.a
$E[$E]
$E[$E, $E]
$E[$E:$E:$E]
$E[$E:, ::$E]
super($E, $E).a($E)
dict(a=$E)
[$E, *$E]
$E, $E
{$E, *$E}
{$E: $E, **$E}
[$E for a in $E if $E for b in $E]
[a async for $E.a in $E]
{$E: $E for a, b in $E if $E}
{$E for a in $E}
$E if $E else $E
$E and $E
$E or $E
not $E
-$E
$E + $E
$E | $E
$E % $E
$E < $E is not $E
a := $E
await $E
yield $E
yield $E, $E
yield from $E
lambda a=$E, *b, c=$E, **d: $E
f"a{$E}b{$E!r:{$E}}{$E=}"
"a" f"{$E}"
t"a{$E}"
`),
  statements: linesOf(`
$E
$E; $E
$E, $E
a = b = $E
$E.a, *$E[$E] = $E, $E
$E.a += $E
a: $E = $E
a: A[$E]
a: A[$E] | B[$E].c = $E
type A = B[$E]
del $E.a, $E[$E]
assert $E, $E
raise $E from $E
return $E, $E
print($E, file=$E)
if $E:>$S;;elif $E:>$S;;else:>$S
for $E.a in $E, $E:>$S>continue;;else:>$S
async for a in $E:>$S
while $E:>$S;;else:>$S
try:>$S;;except $E as a:>$S;;except $E:>$S;;else:>$S;;finally:>$S
try:>$S;;except* $E:>$S
with $E as a, $E as $E.b, $E:>$S
async with ($E as a, $E):>$S
match $E, $E:>case [a, B(c=1)] if $E: $E>case _ if $E: $E>case _: $E
def g(a, b=$E, /, c: $E = $E, *d: $E, e: A[$E], **h: $E) -> $E:>global i>$S>$S
def g(self, a: $E):>$S
@f($E);;@$E;;async def g():>$S
@property;;def g(self):>$S
@f($E);;class A($E, *$E, metaclass=$E, **$E):>a: $E = $E>$S
`).map((form) => form.replaceAll(";;", "\n").replace(/(?<!-)>/g, "\n    ")),
  tops: ["$S"],
};

/** A form with each hole filled. The lines of a statement are indented as its hole is. */
function filled(form, expression, statement) {
  const holes = form.match(/\$[ES]/g).map((hole) => (hole === "$E" ? expression : statement));
  return fc.tuple(...holes).map((parts) => {
    let next = 0;
    return form.replace(/( *)\$[ES]/g, (_, indent) => indent + parts[next++].replaceAll("\n", `\n${indent}`));
  });
}

const CALL = fc.constant("f()");

/** Each form once, with a call in each hole. */
export const simplestOf = ({ expressions, statements, tops }) =>
  [...expressions.map((form) => `(${form})`), ...statements, ...tops].map((form) =>
    form.replaceAll("$E", "f()").replaceAll("$S", "f();"),
  );

export function programsOf({ expressions, statements, tops }, depth = 3) {
  let [expression, statement] = [CALL, fc.constant("f();")];
  const anyOf = (forms) => fc.oneof(...forms.map((form) => filled(form, expression, statement)));
  for (let level = 0; level < depth; level++) {
    expression = fc.oneof(
      CALL,
      anyOf(expressions).map((text) => `(${text})`),
    );
    statement = anyOf(statements);
  }
  return fc.oneof(statement, anyOf(tops));
}
