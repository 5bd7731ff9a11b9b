% Runs F () in a new folder, in which write_function can put files.
function with_files (f)
  folder = [tempname(), ' it''s "here" %d'];
  mkdir (folder);
  before = cd (folder);
  unwind_protect
    f ();
  unwind_protect_cleanup
    cd (before);
    confirm_recursive_rmdir (false, 'local');
    rmdir (folder, 's');
  end_unwind_protect
end
