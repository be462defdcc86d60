use Test::More;

pass('first');
subtest inner => sub { BAIL_OUT('no database') };
