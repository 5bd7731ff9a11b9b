% Each `octave run` block of docs/octave.md prints the `output` block after it.
function test_manual ()
  page = fileread (fullfile (fileparts (mfilename ('fullpath')), '../../../docs/octave.md'));
  examples = regexp (page, '```octave run\n(.*?)```\s*```output\n(.*?)```', 'tokens');
  tally (numel (examples) == numel (strfind (page, '```octave run')), 'an example has no output');
  for example = examples
    printed = output_of (example{1}{1});
    tally (strcmp (printed, example{1}{2}), '%s printed\n%s', example{1}{1}, printed);
  end
end

function printed = output_of (code)
  printed = evalc (code);
end
