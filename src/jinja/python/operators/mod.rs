//! Python's operators. The source rewriter turns each into a call of one of these filters.

pub mod arithmetic;
pub mod attributes;
pub mod comparison;
pub mod membership;
mod slices;
pub mod sorting;

use minijinja::Environment;

pub fn install(environment: &mut Environment) {
    environment.add_filter("__add", arithmetic::add);
    environment.add_filter("__subtract", arithmetic::subtract);
    environment.add_filter("__multiply", arithmetic::multiply);
    environment.add_filter("__divide", arithmetic::divide);
    environment.add_filter("__floor_divide", arithmetic::floor_divide);
    environment.add_filter("__modulo", arithmetic::modulo);
    environment.add_filter("__power", arithmetic::power);
    environment.add_filter("__negate", arithmetic::negate);
    environment.add_filter("__concatenate", arithmetic::concatenate);

    environment.add_filter("__attribute", attributes::attribute);
    environment.add_filter("__item", attributes::item);
    environment.add_filter("__slice", slices::slice);

    environment.add_filter("__compare", comparison::holds);
    environment.add_filter("__link", comparison::link);
    environment.add_function("__middle", comparison::middle);
}
