//! Which tasks come after which.

use std::collections::HashMap;

use crate::config::suggest;
use crate::run::backlog::Task;
use crate::sys::{Code, Problem, Result};

/// The tasks' indexes, each after those that it comes after. Refuses unknown names and cycles.
pub fn sorted(tasks: &[Task]) -> Result<Vec<usize>> {
    let indexes: HashMap<&str, usize> =
        tasks.iter().enumerate().map(|(index, task)| (&*task.name, index)).collect();
    let mut later = vec![Vec::new(); tasks.len()];
    for (index, task) in tasks.iter().enumerate() {
        for name in &task.after {
            let earlier = indexes.get(name.as_str()).ok_or_else(|| unknown(task, name, tasks))?;
            later[*earlier].push(index);
        }
    }

    let mut lacking: Vec<usize> = tasks.iter().map(|task| task.after.len()).collect();
    let mut sorted: Vec<usize> = (0..tasks.len()).filter(|index| lacking[*index] == 0).collect();
    let mut next = 0;
    while let Some(&earlier) = sorted.get(next) {
        for &index in &later[earlier] {
            lacking[index] -= 1;
            if lacking[index] == 0 {
                sorted.push(index);
            }
        }
        next += 1;
    }

    let Some(mut index) = lacking.iter().position(|count| *count > 0) else { return Ok(sorted) };
    let mut path = indexmap::IndexSet::new();
    while path.insert(index) {
        let earlier = tasks[index].after.iter().map(|name| indexes[name.as_str()]);
        index = earlier.into_iter().find(|earlier| lacking[*earlier] > 0).unwrap_or(index);
    }
    let cycle = path.iter().skip_while(|other| **other != index).chain([&index]);
    let names: Vec<String> = cycle.map(|index| format!("`{}`", tasks[*index].name)).collect();
    Err(Problem::refused(format!("The tasks would form a cycle: {}.", names.join(" comes after ")))
        .hint("Nothing was changed. Remove one of these dependencies."))
}

fn unknown(task: &Task, name: &str, tasks: &[Task]) -> Problem {
    let cause = format!("`{}` comes after `{name}`, but there is no such task.", task.name);
    Problem::new(Code::NotFound, cause)
        .hint(hint_for(name, tasks.iter().filter(|other| other.name != task.name)))
}

/// Names the few tasks that are most like it.
pub fn hint_for<'a>(name: &str, tasks: impl Iterator<Item = &'a Task>) -> String {
    let mut names: Vec<&str> = tasks.map(|task| &*task.name).collect();
    names.sort_by_cached_key(|other| strsim::osa_distance(other, name));
    names.truncate(8);
    if names.is_empty() { "Add that task first.".to_owned() } else { suggest(name, &names) }
}
