//! Usage: `pack MODULE COMPONENT [MODULE COMPONENT]...`

use std::{env, error::Error, fs};

use wit_component::ComponentEncoder;

fn main() -> Result<(), Box<dyn Error>> {
    let paths: Vec<_> = env::args_os().skip(1).collect();
    for [module, component] in paths.as_chunks().0 {
        let bytes = ComponentEncoder::default().validate(true).module(&fs::read(module)?)?.encode()?;
        fs::write(component, bytes)?;
    }
    Ok(())
}
