//! The local engine: Hadoop's results from this machine's cores, with no Java.

/// Runs jobs on this machine.
#[derive(Clone, Copy, Debug, Default)]
pub struct Local {
    /// How many tasks run at once. By default, one for each core.
    pub threads: Option<usize>,
    /// The bytes that the job may hold before it sorts on disk. By default, a quarter of RAM.
    pub memory: Option<usize>,
}

impl crate::Engine for Local {
    fn run_with(
        &self,
        _: &crate::Job,
        _: &mut dyn std::io::Write,
        _: crate::Observer<'_>,
    ) -> crate::Result<crate::Outcome> {
        Err(crate::Error::Failed(
            "the local engine is not built yet".into(),
        ))
    }

    fn head(&self, _: &crate::Job) -> crate::Result<Option<Vec<u8>>> {
        Err(crate::Error::Failed(
            "the local engine is not built yet".into(),
        ))
    }
}
