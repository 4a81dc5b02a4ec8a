use match_runtime::match_backend;

#[match_backend]
struct Arm;

fn main() {}
