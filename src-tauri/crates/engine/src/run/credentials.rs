//! A run's record holds no key, but those that earlier releases stored do.

use super::{Record, Store};
use crate::config::UserConfig;
use crate::sys::{Host, Result};

/// Takes the keys out of a record that was stored with them, unless a runner has it. `None` if nothing changed.
pub fn remove_stored(host: &Host, store: &Store, record: &Record) -> Result<Option<Record>> {
    let private_agents = UserConfig::load(host)?.private_agents(&record.settings.config);
    if private_agents.is_subset(&record.settings.private_agents) {
        return Ok(None);
    }
    let Some(_lock) = store.lock_if_free()? else { return Ok(None) };
    // A resume may have changed it just before it let go of the lock.
    let Some(mut record) = store.record()? else { return Ok(None) };
    record.settings.private_agents.extend(private_agents);
    store.put_record(&record)?;
    store.record()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Shop;

    #[test]
    fn stored_keys_are_removed_once_no_runner_has_the_run() {
        let shop = Shop::new("[agents.claude]\nenv = { API_KEY = \"key-12345678\" }");
        let run = shop.run("demo");
        let has_key = || shop.sh("cat .git/tripdeck/runs/demo/run.json").contains("key-12345678");

        let lock = run.lock().unwrap();
        assert!(remove_stored(&shop.host, &run.store, &run.record).unwrap().is_none());
        assert!(has_key());

        drop(lock);
        let record = remove_stored(&shop.host, &run.store, &run.record).unwrap().unwrap();
        assert!(!has_key());
        assert!(remove_stored(&shop.host, &run.store, &record).unwrap().is_none());
    }
}
