% Making arrays, their lifetime, fusion, errors and the device.
function test_session ()
  creation ();
  lifetime ();
  fusion ();
  refusals ();
  conditions_and_display ();
  with_files (@switches);
  devices ();
end

function holds (condition, what)
  tally (condition, '%s', what);
end

function creation ()
  like = gpuArray (single (1));
  for name = {'zeros', 'ones', 'eye', 'Inf', 'NaN'}
    for dims = {{}, {3}, {2, 3}, {[2, 0]}, {-1, 2}}
      expected = feval (name{1}, dims{1}{:}, 'single');
      made = feval (name{1}, dims{1}{:}, 'like', like);
      holds (isgpuarray (made) && isa (gather (made), 'single') ...
             && isequaln (gather (made), expected), [name{1}, ' like a gpuArray']);
    end
  end
  holds (isequal (gather (gpuArray.ones (2, 3, 'int8')), ones (2, 3, 'int8')), 'gpuArray.ones');
  holds (isequal (gpuArray.colon (1, 2, 7), [1, 3, 5, 7]), 'gpuArray.colon');
  holds (islogical (gather (gpuArray.true (2))), 'gpuArray.true');
  holds (! isgpuarray (zeros (gpuArray (2))), 'a gpuArray as a size');
  holds (strcmp (underlyingType (cast (1:3, 'like', like)), 'single'), 'cast like a gpuArray');

  rand ('state', 1);
  u = gather (gpuArray.rand (100));
  n = gather (randn (100, 'like', like));
  holds (abs (mean (u(:)) - 0.5) < 0.02 && all (u(:) >= 0 & u(:) < 1), 'rand is uniform');
  holds (abs (mean (n(:))) < 0.05 && abs (std (n(:)) - 1) < 0.05, 'randn is normal');
  holds (isequal (unique (gather (gpuArray.randi ([-1, 2], 1, 200))), -1:2), 'randi');
  holds (! isequal (gpuArray.rand (100), u), 'rand moves on');
  rand ('state', 1);
  holds (isequal (gpuArray.rand (100), u), 'rand follows the state');

  [a, b, c] = gather (like, 'text', {1});
  holds (isa (a, 'single') && strcmp (b, 'text') && iscell (c) && gather (3) == 3, 'gather');
  for type = {'double', 'logical', 'int16'}
    x = cast (mod (1:5000, 3), type{1});
    same_as_octave (@(x) x, {x});
  end
  same_as_octave (@(x) x + 1, {rand(5e6, 1)});  % large enough for huge pages
  x = cumsum (ones (1, 1e5));
  g = gpuArray (x);
  x(1) = 5;
  y = gather (g);
  y(2) = 5;
  holds (isequal (gather (g), 1:1e5), 'a gpuArray shares no changes with ordinary arrays');
end

function lifetime ()
  live = @() __brook__ ('count_handles');
  before = live ();
  g = gpuArray (1:3);
  holders = {{g}, struct('field', g), @() g};
  copy = g;
  copy(2) = 9;
  holds (isequal (g, 1:3), 'a copy is a value');
  clear g copy;
  for i = 1:3
    holds (live () == before + 1, 'a holder keeps the array');
    holders{i} = [];
  end
  holds (live () == before, 'the last holder releases it');
  gather (sum (sin (gpuArray (1:3)) .* 2 + 1));
  fails_with ('nonconformant', @() (gpuArray (1:3) + 1) + gpuArray (1:2));
  fails_with ('complex', @() sqrt (gpuArray (-1)) + 1);
  holds (live () == before, 'temporaries go, after errors too');

  with_files (@nested_functions);
  holds (live () == before, 'a function with a nested one releases its arrays');

  x = zeros (1, 1e4);
  for i = 1:60
    wait (sqrt (gpuArray (x) + i));
    bytes(i) = __brook__ ('device').bytes;
  end
  holds (bytes(end) <= bytes(10), 'a loop reuses its memory');

  global kept_by_test
  kept_by_test = gpuArray (7);
  clear functions;
  holds (gather (kept_by_test + 1) == 8, 'clearing functions keeps arrays');
  clear -global kept_by_test;
end

function nested_functions ()
  f = write_function ('parent', 'function y = parent (g)', 'function r = child (), r = g + 1; end', ...
                      'h = @child; y = gather (h ());', 'end');
  holds (f (gpuArray (2)) == 3, 'a handle to a nested function');
end

function fusion ()
  if (strcmp (gpuDevice ().Device, 'check'))
    return;  % It runs each call at once.
  end
  g = gpuArray (1:5000);
  launches = @() __brook__ ('device').launches;
  before = launches ();
  gather (sin (g) .* 2 + 1);
  holds (launches () == before + 1, 'a chain is one launch');
  before = launches ();
  r = log (sqrt (g) + 1) .* 2;
  holds (launches () == before, 'looking for complex results runs nothing early');
  holds (max (abs (gather (r) - log (sqrt (1:5000) + 1) .* 2)) < 1e-13, 'the chain is right');
end

function refusals ()
  g = gpuArray ([4, -1]);
  fails_with ('complex', @() gpuArray (1i));
  fails_with ('complex', @() g + 1i);
  fails_with ('sparse', @() gpuArray (speye (2)));
  fails_with ('''cell''', @() gpuArray ({1}));
  fails_with ('''struct''', @() g + struct ());
  fails_with ('''char''', @() gpuArray ('text'));
  fails_with ('fft: not supported', @() fft (g));
  fails_with ('linear system', @() gpuArray (magic (3)) \ [1; 2; 3]);
  fails_with ('more than 4', @() gpuArray (ones (2, 1, 2, 1, 2)) + ones (1, 2, 1, 2));
  fails_with ('too large', @() gpuArray.zeros (1e10, 1e10));
  fails_with ('index (3): out of bound 2', @() g(3));
  root = sqrt (g);
  for f = {@() root, @() root > 0, @() sum (root), @() root(1), @() [root, 1], @() find (root), ...
           @() root * root', @() sort (root), @() g(root > 0)}
    fails_with ('sqrt: the result is complex', f{1});
  end
  holds (isequal (sqrt (abs (g)), [2, 1]), 'other arrays stay usable');
end

function taken = branch (condition)
  taken = false;
  if (condition)
    taken = true;
  end
end

function conditions_and_display ()
  for x = {1, 0, [1, 2], [1, 0], [], NaN, true(2), int8(3)}
    same_as_octave (@branch, x);
    same_as_octave (@(x) x && true, x);
  end
  x = single ([1.5, 2; 3, 4]);
  expected = evalc ('x, disp (x), printf ("%g\n", x)');
  x = gpuArray (x);
  holds (strcmp (evalc ('x, disp (x), printf ("%g\n", x)'), expected), 'display');
end

function switches ()
  lines = {'function k = choose (x)', "k = 0; switch x % caf\351", ...
           'case 1, k = 1;', 'case {2, 3}, k = 2;', 'end', 'switch 4, case x, k = 4; end', 'end'};
  f = write_function ('choose', strjoin (lines, "\r\n"));
  for x = {1, single(3), int8(4), 5, NaN, true, [1, 1], []}
    same_as_octave (f, x);
  end
  g = gpuArray (2);
  holds (strcmp (evalc ('switch g, case 2, printf ("two"); end'), 'two'), 'a choice in evaluated text');
  eval ('function k = typed (x), k = 0; switch x, case 2, k = 2; end, end');
  holds (typed (g) == 2, 'a choice in a command-line function');
  switched = g == 2;
  holds (isgpuarray (switched) && isgpuarray (feval (@() g == 2)), 'other comparisons stay');
end

function devices ()
  d = gpuDevice ();
  table = gpuDeviceTable ();
  holds (gpuDeviceCount () == numel (table.Index) && table.DeviceSelected(d.Index), 'the table');
  says_so = ! isempty (strfind (evalc ('gpuDeviceTable'), 'No GPU is in use'));
  holds (says_so == any (strcmp (d.Device, {'cpu', 'check'})), 'the table says if there is no GPU');
  holds (strcmp (gpuDevice ().Name, d.Name), 'gpuDevice after the table');
  fails_with ('INDEX must be', @() gpuDevice (99));
  g = gpuArray (1:3) + 1;
  wait (d);
  calls = containers.Map ();
  holds (gputimeit (@() counted (calls, g)) > 0 && calls.Count >= 4, 'gputimeit repeats');
  holds (existsOnGPU (g), 'an array exists');
  reset (d);
  fresh = gpuArray (5);
  holds (! existsOnGPU (g), 'a reset ends it');
  fails_with ('no longer exists', @() g + 1);
  clear g;
  holds (gather (fresh) == 5, 'releasing a stale array harms no other');
end

function r = counted (calls, g)
  calls(sprintf ('%d', calls.Count)) = true;
  r = g + 1;
end
