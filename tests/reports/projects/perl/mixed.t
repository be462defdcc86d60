use Test::More;

pass('passes');
is(1 + 1, 3, 'adds up');
SKIP: { skip('no database', 1) }
TODO: { local $TODO = 'later'; fail('known fault') }
subtest inner => sub {
    pass('passes too');
    fail('fails # TODO is only its name');
    done_testing;
};
subtest unavailable => sub { plan skip_all => 'no network' };
done_testing;
