//! Spellings of one rule, each in a backend of its own.

use match_runtime::{match_rule, match_rules};
use ui_tests::{AddNode, ConstNode, Graph, MulNode, Reg};

/// `3 + 1 * 2`
pub(crate) fn graph() -> Graph {
    let mut graph = Graph::default();
    let [one, two, three] = [1, 2, 3].map(|value| graph.add(ConstNode { value }));
    let product = graph.add(MulNode { x: one, y: two });
    let _ = graph.add(AddNode { x: three, y: product });
    graph
}

/// The rules also come from a `macro_rules`, which adds hygiene and invisible groups.
macro_rules! spelling {
    ($test:ident: [$($rule:tt)*] $a:ident $b:ident $c:ident) => {
        #[test]
        fn $test() {
            struct Arm(Vec<String>);

            #[match_runtime::match_backend]
            impl match_runtime::Backend for Arm {
                type Ir = Graph;
                type Value = Reg;
            }

            #[match_rules]
            impl Arm {
                #[match_rule($($rule)*)]
                fn madd(&mut self, $c: Reg, $a: Reg, $b: Reg) -> Reg {
                    self.0.extend([$a.0, $b.0, $c.0]);
                    Reg::default()
                }

                #[match_rule("Const=k", when = k.value > 0 && self.0.is_empty())]
                fn constant(&mut self, k: &ConstNode) -> Reg {
                    assert!(self.0.is_empty());
                    Reg(k.value.to_string())
                }
            }

            let mut arm = Arm(Vec::new());
            let _ = Arm::rules().unwrap().lower(&graph(), &mut arm).unwrap();
            assert_eq!(arm.0, ["1", "2", "3"]);
        }
    };
}

spelling!(plain: ["(Add (Mul a b) c)"] a b c);
spelling!(tabs: ["	(Add	(Mul\ta b)	c)	"] a b c);
spelling!(no_spaces: ["(Add(Mul a b)c)"] a b c);
spelling!(escaped_line_ends: ["(Add\r\n(Mul a b)\r\n\r\nc)"] a b c);
spelling!(comments: ["(Add (Mul a b) // the product)\n /* ( */ c)"] a b c);
spelling!(raw_string: [r"(Add (Mul a b) c)"] a b c);
spelling!(unquoted: [(Add (Mul a b) c)] a b c);
spelling!(trailing_comma: ["(Add (Mul a b) c)", priority = -1,] a b c);
spelling!(keywords: ["(Add (Mul type r#in) match)"] r#type r#in r#match);
spelling!(unquoted_keywords: [(Add (Mul type r#in) match)] r#type r#in r#match);
spelling!(keywords_that_no_parameter_can_take: ["(Add=self (Mul=crate a b) c)", when = a != b] a b c);
spelling!(names_of_special_parameters: ["(Add (Mul graph patch) consumer)"] graph patch consumer);
spelling!(camel_case: ["(Add (Mul leftFactor b) c)"] left_factor b c);
spelling!(non_ascii: ["(Add (Mul größe 值) é)"] größe 值 é);
spelling!(combining_accent: ["(Add (Mul a b) e\u{301})"] a b é);
spelling!(type_names: ["(AddNode (MulNode a b) c)"] a b c);
spelling!(paths: ["(self::Add (ui_tests::Mul a b) c)"] a b c);
spelling!(commas_in_a_guard: [(Add (Mul a b) c), when = Result::<_, ()>::Ok(a).is_ok(), cost = 2] a b c);
spelling!(keyword_in_pattern_and_guard: ["(Add (Mul a b) ref)", when = let Some(ref v) = Some(1) && v.eq(&1)] a b r#ref);
spelling!(comments_in_braces: ["(Add (Mul a b) Const{/* it's /* } */ é */ value: 3 // \"}\r}=c)"] a b c);
spelling!(format_string: ["(Add (Mul a b) c)", when = format!("{{a}}{a:?}") != format!("{{a}}{b:?}")] a b c);
spelling!(format_string_in_a_cost: ["(Add (Mul a b) Const=c)", cost = u32::from(format!("{c_id:>9?}").is_empty())] a b c);
