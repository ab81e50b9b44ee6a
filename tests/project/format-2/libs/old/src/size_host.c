#error "This source is excluded."
