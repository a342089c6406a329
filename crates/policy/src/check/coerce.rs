//! Respells values to the types that a schema gives them, where there is one reading and nothing is
//! lost.

use jsift_lexer::{Options, value_end};
use jsift_tree::{Index, Node, Type, quote};

use super::outline::Place;
use crate::config::compiled::Config;
use crate::repair::apply::decode_lossless;
use crate::repair::names::{Repair, RepairKind, Rewritten};

/// Values that lie any deeper are left as they are, so that the stack stays small.
const MOST_LEVELS: usize = 128;

/// `json` with the values in `part` of it respelled, if any needs that. The repairs' offsets are
/// those in `json`.
pub(crate) fn coerce(config: &Config, json: &str, part: Node, schema: Place) -> Option<Rewritten> {
    coerce_at(config, json, part, schema, 0)
}

fn coerce_at(
    config: &Config,
    json: &str,
    part: Node,
    schema: Place,
    level: usize,
) -> Option<Rewritten> {
    let mut coercion = Coercion { config, json, copied: 0, out: Rewritten::default() };
    coercion.visit(part, schema, level);
    let Coercion { mut out, copied, .. } = coercion;
    (!out.repairs.is_empty()).then(|| {
        out.json.push_str(&json[copied..]);
        out
    })
}

struct Coercion<'a> {
    config: &'a Config,
    json: &'a str,
    /// How much of it is in `out`.
    copied: usize,
    out: Rewritten,
}

impl Coercion<'_> {
    fn visit(&mut self, value: Node, schema: Place, level: usize) {
        match (value.kind(), schema.types()) {
            _ if level > MOST_LEVELS => {}
            // Among several types, any change would choose a branch.
            (kind, types) if !types.has(kind) => {
                types.sole().and_then(|wanted| self.change_type(value, wanted, schema, level));
            }
            (Type::String, _) => _ = self.change_case(value, schema),
            (Type::Object, _) => {
                for (key, member) in value.members() {
                    let is_top = level == 0 && self.config.select.is_none();
                    let main = is_top.then(|| self.config.main_name(key)).flatten();
                    let name =
                        main.filter(|_| !self.config.reads_calls).map_or(key.text(), Into::into);
                    if let Some(schema) = schema.member(&name, Some(value)) {
                        self.visit(member, schema, level + 1);
                    }
                }
            }
            (Type::Array, _) => {
                for (index, element) in value.elements().enumerate() {
                    let Some(schema) = schema.element(index) else { break };
                    self.visit(element, schema, level + 1);
                }
            }
            _ => {}
        }
    }

    fn change_type(
        &mut self,
        value: Node,
        wanted: Type,
        schema: Place,
        level: usize,
    ) -> Option<()> {
        let text = value.text();
        match (value.kind(), wanted) {
            (Type::Number, Type::String) => {
                self.replace(value, &quote(&text), RepairKind::NumberToString)
            }
            (Type::String, Type::Number) => {
                let is_number = text
                    .starts_with(|first: char| first == '-' || first.is_ascii_digit())
                    && value_end(text.as_bytes(), 0, &Options::default(), &mut ())
                        == Ok(text.len());
                let fits = schema.types().has_fractions() || !text.contains(['.', 'e', 'E']);
                (is_number && fits)
                    .then(|| self.replace(value, &text, RepairKind::StringToNumber))?
            }
            (Type::String, Type::Boolean) => {
                let word =
                    ["true", "false"].into_iter().find(|it| text.eq_ignore_ascii_case(it))?;
                self.replace(value, word, RepairKind::StringToBoolean)
            }
            (Type::String, Type::Object | Type::Array) => {
                let (decoded, mut index) =
                    (decode_lossless(value, 0, self.config)?.json, Index::default());
                let root = index.parse(&decoded).ok().filter(|root| root.kind() == wanted)?;
                let inner = coerce_at(self.config, &decoded, root, schema, level + 1);
                let json = inner.as_ref().map_or(&decoded, |inner| &inner.json);
                self.replace(value, json, RepairKind::StringToContainer)?;
                let repairs = inner.into_iter().flat_map(|inner| inner.repairs);
                self.out.repairs.extend(repairs.map(|it| Repair { offset: value.start(), ..it }));
                Some(())
            }
            _ => None,
        }
    }

    fn change_case(&mut self, value: Node, schema: Place) -> Option<()> {
        let choices = schema.choices().filter(|all| !all.iter().any(|choice| value.is(choice)))?;
        let small = value.text().to_lowercase();
        let mut alike = choices.iter().filter(|choice| choice.to_lowercase() == small);
        let choice = alike.next().filter(|_| alike.next().is_none())?;
        self.replace(value, &quote(choice), RepairKind::EnumCase)
    }

    /// `None` if the policy does not allow this kind.
    fn replace(&mut self, value: Node, json: &str, kind: RepairKind) -> Option<()> {
        self.config.settings.coerce.contains(kind).then(|| {
            self.out.json.push_str(&self.json[self.copied..value.start()]);
            self.out.json.push_str(json);
            self.out.repairs.push(Repair { kind, offset: value.start() });
            self.copied = value.range().end;
        })
    }
}
