//! Sums up each department's pay, with typed JSON as input, between the stages and as output.

use std::process::ExitCode;

use serde::{Deserialize, Serialize};
use tabmill::{Json, Key, Output, Result, Values, json_mapper, reducer};

#[derive(Deserialize, Serialize)]
struct Employee {
    name: String,
    department: String,
    salary: u32,
}

#[derive(Default, Serialize)]
struct Department {
    department: String,
    employees: u64,
    payroll: u64,
    best_paid: Option<String>,
}

fn map(employee: Employee, out: &mut Output) -> Result<()> {
    out.pair(Json(&employee.department), Json(&employee))
}

fn reduce(key: Key, employees: &mut Values, out: &mut Output) -> Result<()> {
    let mut total = Department { department: key.json()?, ..Default::default() };
    let mut best = None;
    for employee in employees.json() {
        let Employee { name, salary, .. } = employee?;
        total.employees += 1;
        total.payroll += u64::from(salary);
        // Values come in no fixed order, so the name settles a tie.
        best = best.max(Some((salary, name)));
    }
    total.best_paid = best.map(|(_, name)| name);
    out.line(Json(total))
}

fn main() -> ExitCode {
    tabmill::map_reduce(json_mapper(map), reducer(reduce))
}
