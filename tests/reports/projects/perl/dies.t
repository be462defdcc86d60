use Test::More tests => 3;

pass('first');
die "no database\n";
